"""Makes Typer commands that take a graph's own options besides their own: a run, `check`, `eval` and `calibrate`."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import Parameter
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from redraft.cli.options import Choices
from redraft.cli.outputs import same_file
from redraft.config.file import Config, read_config
from redraft.config.setup import Setup
from redraft.errors import InputError
from redraft.graphs.launch import Launch, Row

WRITTEN = ("html", "export", "results", "junit")
"""The options that name a file to write."""


@dataclass(frozen=True)
class Invocation:
    """A graph's name, and only those options that were typed."""

    name: str
    arguments: Row
    """The graph's own options."""
    choices: Row

    def setup(self) -> Setup:
        return Setup(read_config(), self.name, self.arguments)


def graph_command(
    name: str | None,
    command: Callable[..., Launch],
    action: Callable[..., int],
    parameters: Iterable[Parameter],
    choices: Iterable[str],
) -> Callable[..., None]:
    """A function for Typer, whose options are the `parameters`, those of the graph's `command`, and the `choices`.

    It calls `action` with an `Invocation` and the values of the `parameters`. With no `name`, `graph` is one of them.
    """
    own, offered = inspect.signature(command).parameters, inspect.signature(Choices).parameters
    parameters, choices = list(parameters), list(choices)

    def run(ctx: Any, **given: Any) -> None:
        typed = {key: value for key, value in given.items() if ctx.get_parameter_source(key).name != "DEFAULT"}
        _refuse_early(typed)
        values = {parameter.name: given[parameter.name] for parameter in parameters}
        arguments, chosen = ({key: typed[key] for key in keys if key in typed} for keys in (own, choices))
        raise typer.Exit(action(Invocation(name or values.pop("graph"), arguments, chosen), **values))

    context = Parameter("ctx", Parameter.KEYWORD_ONLY, annotation=typer.Context)
    every = [context, *own.values(), *parameters, *(offered[key] for key in choices)]
    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in every])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
    run.__doc__ = command.__doc__
    return run


def built(name: str, function: Callable[..., None], **texts: Any) -> Any:
    """One command, made when it is asked for, so that no other start of `redraft` pays for it."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, **texts)(function)
    return typer.main.get_command(app)


def for_each_graph(action: Callable[..., int], choices: Iterable[str], usage: str = "GRAPH FILE") -> typer.Typer:
    """A command with a subcommand for each graph. `action` takes an `Invocation`, then its own options."""
    _, *parameters = inspect.signature(action).parameters.values()

    class Graphs(TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            return read_config().names

        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            if not args:
                raise InputError(f"Name a graph, then the file. Choose among: {', '.join(self.list_commands(ctx))}.")
            return super().parse_args(ctx, args)

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            command = (Config() if cmd_name in Config().names else read_config()).command(cmd_name)
            function = graph_command(cmd_name, command, action, parameters, choices)
            return built(cmd_name, function, help=str(action.__doc__).splitlines()[0], short_help=command.__doc__)

    return typer.Typer(cls=Graphs, help=action.__doc__, subcommand_metavar=usage)


def _refuse_early(given: Row) -> None:
    """What can be refused without LangGraph, whose import is most of the wait for an error."""
    from redraft.files.text import refuse_oversized
    from redraft.state.settings import Settings
    from redraft.state.validation import validated

    if not given.get("task", "-").strip():
        raise InputError("The task is empty. Say what to produce.")
    written = [given[name] for name in WRITTEN if name in given]
    for name in given.keys() - {"task", *WRITTEN}:
        for value in given[name] if isinstance(given[name], list) else [given[name]]:
            if isinstance(value, Path):
                refuse_oversized(value)
            if isinstance(value, Path | str) and any(same_file(value, path) for path in written):
                raise InputError(f"{value} is an input of this run, and would be overwritten. Name another file.")
    for text in [given.get("task", ""), *given.get("criteria", ())]:
        if re.search("[\udc80-\udcff]", text):  # How Python holds the bytes that it could not decode.
            raise InputError(f"{text!r:.60} is not UTF-8. Set the terminal to UTF-8, or give the task on stdin with -.")
    for name, option in (("critic", "--critic"), ("second_opinion", "--second-opinion")):
        if "none" in given.get(name, ()) and len(given[name]) > 1:
            raise InputError(f"{option} none contradicts the other {option}. Give one or the other.")
    validated(Settings, {name: value for name, value in given.items() if name in Choices.__annotations__})
