"""The list of commands."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from redraft.cli.commands.run import run_command
from redraft.cli.graph_command import built
from redraft.config.file import read_config
from redraft.graphs import registry

OTHERS = (
    *("run", "check", "resume", "runs", "show", "forget"),
    *("lessons", "feedback", "stats", "eval", "calibrate", "doctor"),
)
"""Each is a function of that name, or an `app`, in the file of that name under `commands`."""


class _Commands(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """A graph that `redraft.toml` names is a command too."""
        if (command := super().get_command(ctx, cmd_name)) or cmd_name not in (config := read_config()).graphs:
            return command
        return built(cmd_name, run_command(cmd_name, config.command(cmd_name)))


app = typer.Typer(
    name="redraft",
    cls=_Commands,
    help="Draft, check, critique and revise until the work is verified.\n\n"
    "Exit 0: verified. 1: not verified. 2: bad input or settings. 3: the provider failed before any draft.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"redraft {version('redraft')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None: ...


for name in registry.GRAPHS:
    app.command(name)(run_command(name, registry.command(name)))
for name in OTHERS:
    module = import_module(f"redraft.cli.commands.{name}")
    if hasattr(module, "app"):
        app.add_typer(module.app, name=name)
    else:
        app.command(name)(getattr(module, name))
