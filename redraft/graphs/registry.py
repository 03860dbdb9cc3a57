"""The ready-made graphs. The command line, the server and evaluation read this, and load a graph only to use it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

GRAPHS = ("reflect", "code", "sql", "marketing", "summary", "factcheck", "extract", "plan", "reason", "chat")
"""Each is a package beside this file. Its `command.py` has a function of the same name, and `served`."""


def command(name: str) -> Callable[..., Any]:
    """The function that reads the graph's own options on the command line into a `Launch`."""
    return _from_command_module(name, name)


def served(name: str) -> Callable[..., Any]:
    """The graph's factory, with whatever the operator has configured for this graph alone."""
    return _from_command_module(name, "served")


def _from_command_module(graph: str, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(import_module(f"{__package__}.{graph}.command"), name)
    return function
