"""Makes a Typer command of a graph's own options and the shared ones."""

import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from redraft.cli.options import Shared
from redraft.cli.outputs import exporter_for, same_file
from redraft.errors import InputError
from redraft.graphs.launch import Launch, read

WRITTEN = ("html", "export")
"""The options that name a file to write."""


def with_shared_options(command: Callable[..., Launch]) -> Callable[..., None]:
    """The command as Typer sees it: the task, its own options, then the shared ones."""
    own = inspect.signature(command).parameters
    task, *shared = inspect.signature(Shared).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        _refuse_early(given)
        arguments = {name: given.pop(name) for name in own}
        options = Shared(**given)
        stated = read(Path("-"), keep_markup=True) if options.task == "-" else options.task
        common = {"task": stated, "draft": read(options.draft, keep_markup=True)}
        launch = command(**arguments)
        _refuse_unsupported(launch, options)
        from redraft.cli.runs import start

        raise typer.Exit(start(command.__name__, arguments, replace(launch, inputs=launch.inputs | common), options))

    # A command's own arguments come before the task.
    first = [parameter for parameter in own.values() if parameter.default is parameter.empty]
    parameters = [*first, task, *(parameter for parameter in own.values() if parameter not in first), *shared]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _refuse_early(given: dict[str, Any]) -> None:
    """What can be refused without LangGraph, whose import is most of the wait for an error."""
    from redraft.files.text import refuse_oversized
    from redraft.state.settings import Settings
    from redraft.state.validation import validated

    if given["task"] is not None and not given["task"].strip():
        raise InputError("The task is empty. Say what to produce.")
    if given["batch"] and given["html"]:
        raise InputError("--html shows one run. After the batch, use `redraft show RUN_ID --html FILE`.")
    for name in ("export", "thread"):
        if given["batch"] and given[name]:
            raise InputError(f"--{name} is for one run. Leave out either it or --batch.")
    written = [given[name] for name in WRITTEN if given[name]]
    for name in given.keys() - {"task", *WRITTEN}:
        for value in given[name] if isinstance(given[name], list) else [given[name]]:
            if isinstance(value, Path):
                refuse_oversized(value)
            if isinstance(value, Path | str) and any(same_file(value, path) for path in written):
                raise InputError(f"{value} is an input of this run, and would be overwritten. Name another file.")
    for text in [given["task"] or "", *(given["criteria"] or ())]:
        if re.search("[\udc80-\udcff]", text):  # How Python holds the bytes that it could not decode.
            raise InputError(f"{text!r:.60} is not UTF-8. Set the terminal to UTF-8, or give the task on stdin with -.")
    validated(Settings, {name: value for name in Shared.__annotations__ if (value := given[name]) is not None})


def _refuse_unsupported(launch: Launch, shared: Shared) -> None:
    if shared.export:
        exporter_for(launch, shared.export)
    if shared.thread is not None and not launch.threaded:
        raise InputError("This graph holds no conversation. Leave --thread out.")
    if shared.batch and launch.after:
        raise InputError("One of these options acts on the result of a single run. Leave out either it or --batch.")
