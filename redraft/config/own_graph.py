"""A graph of the user's own, named by its import path, with a command like that of a ready-made one."""

from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Option

from redraft.errors import InputError
from redraft.graphs.launch import Launch, Row, SourceFile, read, typed_value
from redraft.loading import load

Inputs = Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="One of the graph's own inputs. Repeatable.")]


def own_command(path: str, folder: Path | None = None) -> Callable[..., Launch]:
    """The command for the graph or recipe at an import path, which is looked for in `folder` first."""

    def run(input: Inputs = None, source: SourceFile = None) -> Launch:
        """Run a graph of your own."""
        given = {"source": read(source)} if source else {}
        from redraft.graphs.loop import create_graph

        recipe, defaults = _recipe_and_options(path, folder)
        types = get_type_hints(recipe.inputs)
        inputs = _typed(given | dict(map(_pair, input or ())), types)
        return Launch(partial(create_graph, copy(recipe)), dict.fromkeys(types) | inputs, defaults=defaults)

    return run


def _recipe_and_options(path: str, folder: Path | None) -> tuple[Any, dict[str, Any]]:
    """A compiled graph is built again from what its author gave, so that the command line can change that."""
    from redraft.graphs.compiled import ReflectionGraph, loop_of
    from redraft.runtime.recipe import Recipe

    found = load(path, folder)
    if callable(found) and not isinstance(found, ReflectionGraph):
        try:
            found = found()
        except TypeError as error:
            raise InputError(f"{path} cannot be called with no arguments ({error}). Name the graph itself.") from None
    if isinstance(found, Recipe):
        return found, {}
    if not isinstance(found, ReflectionGraph):
        raise InputError(f"{path} is a {type(found).__name__}. Name a Redraft graph or a Recipe.")
    loop = loop_of(found)
    # Whoever runs it has storage of their own.
    kept = {name: value for name, value in loop.options.items() if name not in ("checkpointer", "store")}
    return loop.recipe, kept | ({} if loop.given_producer is None else {"producer": loop.given_producer})


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--input {text} has no value. Write --input NAME=VALUE.")
    return name.strip(), value


def _typed(given: Row, types: dict[str, Any]) -> Row:
    from redraft.state.validation import refuse_misspelt

    refuse_misspelt(given, types)
    for name in given.keys() - types.keys():
        raise InputError(f"{name} is not an input of this graph. Choose among: {', '.join(types)}.")
    return {name: typed_value(value, types[name]) for name, value in given.items()}
