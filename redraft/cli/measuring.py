"""What `eval` and `calibrate` share: a subcommand for each graph, with that graph's own options."""

import inspect
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from redraft.cli.options import Shared, chosen_options, with_defaults
from redraft.cli.own_graph import run as run_own_graph
from redraft.cli.terminal import INTERRUPTED, PROVIDER_FAILED, say
from redraft.errors import InputError, ProviderError
from redraft.graphs import registry
from redraft.graphs.launch import Launch, Row
from redraft.graphs.registry import GRAPHS

SHARED = ("model", "critic", "criteria", "time_budget", "token_budget", "cost_budget", "target_score", "verdict")
SKIPPED_SHOWN = 10

ScorerName = Annotated[
    str | None,
    Option("--scorer", metavar="NAME", help="exact, contains, or FILE.py:FUNCTION of the output and the gold."),
]
Concurrency = Annotated[
    int | None, Option("--concurrency", metavar="N", min=1, max=256, help="Rows at once. Default: 4; 1 for local.")
]


class Subject:
    """The graph to measure, as the command line describes it."""

    def __init__(self, launch: Launch, shared: Shared) -> None:
        self.launch = launch
        self.model, self.options = with_defaults(launch, *chosen_options(shared, launch))

    @cached_property
    def _graph(self) -> Any:
        return self.launch.create(self.model, **self.options)

    @property
    def name(self) -> str:
        return str(self._graph.get_name())

    @cached_property
    def _types(self) -> dict[str, Any]:
        from redraft.cli.batch import input_types

        return input_types(self._graph)

    def read(self, path: Path, *further: str) -> list[Row | InputError]:
        """Each row's inputs, and the `further` keys that say what is right."""
        from redraft.cli.batch import read_batch

        return [self.fit(row, *further) for row in read_batch(path, self._types | dict.fromkeys(further, Any))]

    def fit(self, row: Row | InputError, *further: str) -> Row | InputError:
        from redraft.cli.batch import as_inputs

        defaults = {name: value for name, value in self.launch.inputs.items() if value is not None}
        return as_inputs(row, defaults, self._types | dict.fromkeys(further, Any), self.launch)


def for_each_graph(action: Callable[..., int], *shared: str) -> typer.Typer:
    """`action` takes a `Subject`, then its own options. `shared` names the run's options that apply besides."""

    class Graphs(TyperGroup):
        """Builds only the subcommand that is asked for, or every start of `redraft` would pay for them all."""

        def list_commands(self, ctx: Any) -> list[str]:
            return list(GRAPHS)

        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            if not args:
                raise InputError(f"Name a graph, then the file. Choose among: {', '.join(self.list_commands(ctx))}.")
            return super().parse_args(ctx, args)

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            if cmd_name not in GRAPHS and ":" not in cmd_name:
                raise InputError(f"{cmd_name} is not a graph. Give MODULE:GRAPH, or one of: {', '.join(GRAPHS)}.")
            one = typer.Typer(add_completion=False, rich_markup_mode=None)
            one.command(cmd_name)(_command(cmd_name, action, (*SHARED, *shared)))
            return typer.main.get_command(one)

    return typer.Typer(cls=Graphs, help=action.__doc__, subcommand_metavar="GRAPH FILE [OPTIONS]")


def _command(graph: str, action: Callable[..., int], shared: tuple[str, ...]) -> Callable[..., None]:
    command: Callable[..., Launch] = registry.command(graph) if graph in GRAPHS else partial(run_own_graph, graph)
    own, offered = inspect.signature(command).parameters, inspect.signature(Shared).parameters

    def run(**given: Any) -> None:
        launch = command(**{name: given.pop(name) for name in own})
        subject = Subject(launch, Shared(**{name: given.pop(name) for name in shared}))
        raise typer.Exit(_guarded(partial(action, subject, **given)))

    _, *actions = inspect.signature(action).parameters.values()
    parameters = [*actions, *own.values(), *(offered[name] for name in shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = command.__doc__ if graph in GRAPHS else "Measure a graph of your own."
    return run


def _guarded(work: Callable[[], int]) -> int:
    try:
        return work()
    except ProviderError as error:
        say(f"error: {error}", "red")
        return PROVIDER_FAILED
    except KeyboardInterrupt:
        say("Interrupted. With a cache, the same command picks up from here.")
        return INTERRUPTED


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
