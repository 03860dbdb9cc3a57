"""Validates a value at the edge, and says what is wrong in one line."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from redraft.errors import InputError

T = TypeVar("T")

_FILLER = {"terms", "term", "words", "word", "phrases", "list", "text", "texts", "document", "doc", "file", "the"}
"""Words that people add to a name without meaning anything else by it. `task_id` is not `task`."""


@cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(schema)


def validated(schema: type[T], value: object, name: str = "") -> T:
    try:
        return cast(T, _adapter(cast(Any, schema)).validate_python(value))
    except ValidationError as error:
        raise InputError(first_problem(error, name)) from None


def first_problem(error: ValidationError, name: str = "") -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    place = ".".join(map(str, [name, *problem["loc"]])).strip(".")
    return f"{place} is not valid: {message}." if place else f"{message}."


def refuse_misspelt(given: Collection[str], names: Iterable[str], *, known: Collection[str] = ()) -> None:
    """Refuses a key that resembles one of the `names` that are missing: a draft must not be verified without it."""
    missing = set(names).difference(given)
    for key in sorted(map(str, set(given).difference(names, known))):
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).casefold())
        for reading in ("_".join(words), "_".join(word for word in words if word not in _FILLER)):
            if near := get_close_matches(reading, missing, n=1, cutoff=0.85):
                raise InputError(f"{key} is not an input of this graph. Did you mean {near[0]}?")


def refuse_unknown(names: Iterable[str], known: Collection[str], what: str) -> None:
    for name in sorted(set(names) - set(known)):
        raise InputError(f"{name!r} is not {what}. Choose from: {', '.join(sorted(known))}.")
