"""`redraft run`: a graph of the user's own, named by its import path."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, get_type_hints

from typer import Argument, Option

from redraft.errors import InputError
from redraft.graphs import registry
from redraft.graphs.launch import Launch, Row, SourceFile, read
from redraft.loading import load

RUN = "run"


def command_named(name: str) -> Callable[..., Launch]:
    return run if name == RUN else registry.command(name)


def run(
    graph: Annotated[
        str, Argument(metavar="MODULE:GRAPH", help="A graph, or a recipe. MODULE may be the path of a Python file.")
    ],
    input: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="One of the graph's own inputs. Repeatable.")
    ] = None,
    source: SourceFile = None,
) -> Launch:
    """Run a graph of your own."""
    given = {"source": read(source)} if source else {}
    from redraft.graphs.loop import create_graph

    recipe, defaults = _recipe_and_options(graph)
    inputs = _typed(given | dict(map(_pair, input or ())), get_type_hints(recipe.inputs))
    return Launch(partial(create_graph, recipe), inputs, defaults=defaults)


def _recipe_and_options(path: str) -> tuple[Any, dict[str, Any]]:
    """A compiled graph is built again from what its author gave, so that the command line can change that."""
    from redraft.graphs.compiled import ReflectionGraph, loop_of
    from redraft.runtime.recipe import Recipe

    found = load(path)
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
    # The command line has its own storage, and nobody to escalate to.
    kept = {name: value for name, value in loop.options.items() if name not in ("checkpointer", "store", "escalate")}
    return loop.recipe, {**kept, "producer": loop.given_producer}


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--input {text} has no value. Write --input NAME=VALUE.")
    return name.strip(), value


def _typed(given: Row, types: dict[str, Any]) -> Row:
    from redraft.cli.batch import typed_value
    from redraft.state.validation import refuse_misspelt

    refuse_misspelt(given, types)
    for name in given.keys() - types.keys():
        raise InputError(f"{name} is not an input of this graph. Choose among: {', '.join(types)}.")
    return {name: typed_value(value, types[name]) for name, value in given.items()}
