"""`redraft GRAPH`, and `redraft run MODULE:GRAPH`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from redraft.cli.graph_command import Invocation, graph_command
from redraft.cli.options import Choices, RunOptions
from redraft.cli.outputs import exporter_for
from redraft.config.own_graph import own_command
from redraft.errors import InputError
from redraft.graphs.launch import Launch, read

OwnGraph = Annotated[
    str,
    Argument(metavar="MODULE:GRAPH", help="A graph or a recipe, or its name in redraft.toml. MODULE may be FILE.py."),
]


def run_command(name: str | None, command: Callable[..., Launch]) -> Callable[..., None]:
    """With no `name`, the graph is the command's first argument."""
    first = [] if name else [inspect.Parameter("graph", inspect.Parameter.KEYWORD_ONLY, annotation=OwnGraph)]
    parameters = [*first, *inspect.signature(RunOptions).parameters.values()]
    return graph_command(name, command, _run, parameters, Choices.__annotations__)


def _run(invocation: Invocation, **given: Any) -> int:
    options = RunOptions(**given)
    _refuse_contradictions(options)
    draft = read(options.draft, keep_markup=True)
    common = {"task": read(Path("-")) if options.task == "-" else options.task, "draft": draft}
    setup = invocation.setup()
    _refuse_unsupported(setup.launch, options)
    inputs = setup.launch.inputs | {name: value for name, value in common.items() if value is not None}
    if options.batch:
        from redraft.cli.batch import run_batch

        return run_batch(options.batch, setup, invocation.choices, inputs, options)
    from redraft.cli.runs import start

    return start(invocation, setup, inputs, options)


def _refuse_contradictions(options: RunOptions) -> None:
    if options.results and not options.batch:
        raise InputError("--results keeps the rows of a batch. Add --batch FILE, or use --json for one report.")
    if options.batch and options.html:
        raise InputError("--html shows one run. After the batch, use `redraft show RUN_ID --html FILE`.")
    for name in ("export", "thread"):
        if options.batch and getattr(options, name):
            raise InputError(f"--{name} is for one run. Leave out either it or --batch.")


def _refuse_unsupported(launch: Launch, options: RunOptions) -> None:
    if options.export:
        exporter_for(launch, options.export)
    if options.thread is not None and not launch.threaded:
        raise InputError("This graph holds no conversation. Leave --thread out.")
    if options.batch and launch.after:
        raise InputError("One of these options acts on the result of a single run. Leave out either it or --batch.")


run = run_command(None, own_command(""))
