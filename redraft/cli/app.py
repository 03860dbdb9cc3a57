"""The list of commands."""

from importlib import import_module

import typer

from redraft.cli.graph_command import with_shared_options
from redraft.cli.own_graph import RUN, command_named
from redraft.graphs.registry import GRAPHS

OTHERS = ("resume", "runs", "show", "forget", "lessons", "feedback", "stats", "eval", "calibrate", "doctor")
"""Each is a function of that name, in the file of that name under `commands`."""

app = typer.Typer(
    name="redraft",
    help="Draft, check, critique and revise until the work is verified.\n\n"
    "Exit 0: verified. 1: not verified. 2: bad input or settings. 3: the provider failed before any draft.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for name in (*GRAPHS, RUN):
    app.command()(with_shared_options(command_named(name)))
for name in OTHERS:
    module = import_module(f"redraft.cli.commands.{name}")
    if hasattr(module, "app"):
        app.add_typer(module.app, name=name)
    else:
        app.command()(getattr(module, name))
