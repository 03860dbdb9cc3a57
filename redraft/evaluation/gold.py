"""Tells whether an output is right, by a case's `gold`. The loop never sees any of this."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeAlias

from redraft.errors import InputError
from redraft.models.failures import one_line
from redraft.runtime.recipe import AnyRecipe, Inputs, IsRight, Recipe

Scorer: TypeAlias = Callable[..., Any]
"""`scorer(output, gold)` returns whether the output is right. With a parameter named `inputs`, it gets the row's."""


def has_scorer(recipe: AnyRecipe) -> bool:
    return type(recipe).scorer is not Recipe.scorer


def require_scorer(recipe: AnyRecipe, scorer: Scorer | None) -> None:
    if scorer is None and not has_scorer(recipe):
        raise InputError(
            f"The {recipe.name} graph has no scorer of its own. Give one: --scorer exact, contains or FILE.py:FUNCTION."
        )


def judge(recipe: AnyRecipe, inputs: Inputs, gold: Any, scorer: Scorer | None = None) -> IsRight:
    """Making it and calling it both raise `InputError` where the gold cannot tell right from wrong."""
    require_scorer(recipe, scorer)
    inputs = {**recipe.defaults, **inputs}
    if scorer:
        is_right: IsRight = partial(_ask, scorer, inputs, gold)
    elif gold is None or gold == "":
        raise InputError("It has no gold. Add the key gold.")
    else:
        is_right = recipe.scorer(inputs, gold)
    return cache(lambda output: bool(output.strip()) and is_right(output))


def _ask(scorer: Scorer, inputs: Inputs, gold: Any, output: str) -> bool:
    """Anything unclear is an error: a score of 0.3, or the name of a fault, must not be read as right."""
    try:
        wanted = {"inputs": inputs} if "inputs" in inspect.signature(scorer).parameters else {}
        answer = scorer(output, gold, **wanted)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The scorer crashed with {type(error).__name__}: {one_line(error)}") from error
    if answer not in (True, False):
        raise InputError(f"The scorer returned {answer!r:.60}. Return True or False.")
    return bool(answer)
