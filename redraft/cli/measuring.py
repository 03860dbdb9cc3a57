"""What `eval` and `calibrate` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from redraft.cli.graph_command import Invocation
from redraft.cli.options import without_a_person
from redraft.cli.terminal import INTERRUPTED, PROVIDER_FAILED, say
from redraft.errors import InputError, ProviderError
from redraft.graphs.launch import Row

SKIPPED_SHOWN = 10

ScorerName = Annotated[
    str | None,
    Option("--scorer", metavar="NAME", help="exact, contains, or FILE.py:FUNCTION of the output and the gold."),
]


class Subject:
    """The graph to measure, as the command line describes it."""

    def __init__(self, invocation: Invocation) -> None:
        setup = invocation.setup()
        self.launch = setup.launch
        self.model, self.options = setup.resolved(without_a_person(setup.chosen(invocation.choices)))

    @cached_property
    def _graph(self) -> Any:
        return self.launch.create(self.model, **self.options)

    @property
    def name(self) -> str:
        return str(self._graph.get_name())

    @cached_property
    def _types(self) -> dict[str, Any]:
        from redraft.cli.rows import input_types

        return input_types(self._graph)

    def read(self, path: Path, *further: str) -> list[Row | InputError]:
        """Each row's inputs, and the `further` keys that say what is right."""
        from redraft.cli.rows import read_batch

        return [self.fit(row, *further) for row in read_batch(path, self._types | dict.fromkeys(further, Any))]

    def fit(self, row: Row | InputError, *further: str) -> Row | InputError:
        from redraft.cli.rows import as_inputs

        return as_inputs(row, self.launch.inputs, self._types | dict.fromkeys(further, Any), self.launch)


@contextmanager
def measuring() -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        say(f"error: {error}", "red")
        raise typer.Exit(PROVIDER_FAILED) from None
    except KeyboardInterrupt:
        say("Interrupted. With a cache, the same command picks up from here.")
        raise typer.Exit(INTERRUPTED) from None


def scorer_named(name: str | None) -> Callable[..., Any] | None:
    import runpy

    from redraft.evaluation.scorers import contains, exact

    if name in (None, "exact", "contains"):
        return {None: None, "exact": exact, "contains": contains}[name]
    file, _, function = str(name).rpartition(":")
    if not Path(file).is_file():
        raise InputError(f"The scorer {name!r} is not known. Give exact, contains, or FILE.py:FUNCTION.")
    try:
        scorer = runpy.run_path(file).get(function)
    except Exception as error:
        raise InputError(f"{file} cannot be loaded ({type(error).__name__}: {error}). Correct it.") from None
    if not callable(scorer):
        raise InputError(f"{file} has no function {function!r}. Define it, taking the output and the gold.")
    return scorer  # type: ignore[no-any-return]


def show_caveats(result: dict[str, Any]) -> None:
    for warning in result["warnings"]:
        say(f"note: {warning}", "yellow")
    for skipped in result["skipped"][:SKIPPED_SHOWN]:
        say(f"  row {skipped['row']}: {skipped['reason']}", "yellow")
