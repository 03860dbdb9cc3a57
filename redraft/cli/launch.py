"""What a graph's command returns, and the options that all such commands share."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from redraft.cli.pages import HtmlFile
from redraft.errors import InputError

Row = dict[str, Any]
SourceFile = Annotated[Path | None, Option(metavar="FILE", help="The source document: text, Markdown, PDF or DOCX.")]


@dataclass(frozen=True)
class Launch:
    """A command reads its own options into this. It reads files before it imports its graph, so a refusal is quick.

    To resume a run, the command is called again with every `Path` option left out: its inputs are in the checkpoint.
    """

    create: Callable[..., Any]
    """The graph's factory. It gets the model and the shared options."""
    inputs: Row = field(default_factory=dict)
    """`None` values are left out. In a batch, they fill what a row leaves out."""
    adapt: Callable[[Row], Row] = dict
    """Sees each run's inputs before the `create` whose graph runs them. An `InputError` fails that run alone."""
    explain: Callable[[Any], str] = lambda report: ""
    """What to show on stderr beside the output, such as a table from the report's details."""
    composed: bool = False
    """It runs whole loops inside one step, so its replies are kept for `resume` as well as its checkpoints."""


@dataclass(frozen=True)
class Shared:
    task: Annotated[str | None, Argument(help="What to produce; - reads it from stdin.", show_default=False)] = None
    model: Annotated[
        str | None, Option(metavar="SPEC", help="PROVIDER:NAME, or local. Default: REDRAFT_MODEL, or by the key set.")
    ] = None
    critic: Annotated[
        str | None, Option(metavar="SPEC|none", help="Default: REDRAFT_CRITIC, or the producer's model.")
    ] = None
    criteria: Annotated[list[str] | None, Option(metavar="TEXT", help="For the critic to rule on. Repeatable.")] = None
    draft: Annotated[Path | None, Option(metavar="FILE", help="Judge this as the first iteration.")] = None
    max_iterations: Annotated[int | None, Option(metavar="N", help="The most drafts to judge. Default: 3.")] = None
    time_budget: Annotated[float | None, Option(metavar="S", help="Seconds of work.")] = None
    token_budget: Annotated[int | None, Option(metavar="N", help="Tokens after which no call starts.")] = None
    cost_budget: Annotated[float | None, Option(metavar="USD", help="Cost after which no call starts.")] = None
    target_score: Annotated[float | None, Option(metavar="X", help="A score under this, from 0 to 1, blocks.")] = None
    verdict: Annotated[
        Literal["structured", "sentinel"] | None, Option(help="Use sentinel for a critic that cannot write JSON.")
    ] = None
    candidates: Annotated[int | None, Option(metavar="N", help="First drafts to write in parallel.")] = None
    strategy: Annotated[
        Literal["revise", "fresh"] | None, Option(help="What a later lap does. Default: revise; fresh for local.")
    ] = None
    one_pass: Annotated[bool, Option("--one-pass", help="Draft, critique and revise once.")] = False
    memory: Annotated[bool, Option("--memory", help="Give the producer lessons from earlier runs.")] = False
    record: Annotated[bool, Option(" /--no-record", help="Do not store this run.", show_default=False)] = True
    batch: Annotated[Path | None, Option(metavar="FILE", help="Rows of inputs: JSON Lines, JSON or CSV.")] = None
    concurrency: Annotated[
        int | None, Option(metavar="N", min=1, max=256, help="Rows to run at once. Default: 4; 1 for local.")
    ] = None
    json: Annotated[bool, Option("--json", help="Print the report instead of the output.")] = False
    html: HtmlFile = None


def with_shared_options(command: Callable[..., Launch]) -> Callable[..., None]:
    """The command as Typer sees it: the task, its own options, then the shared ones."""
    own = inspect.signature(command).parameters
    task, *shared = inspect.signature(Shared).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        _refuse_early(given)
        arguments = {name: given.pop(name) for name in own}
        options = Shared(**given)
        common = {"task": read(Path("-")) if options.task == "-" else options.task, "draft": read(options.draft)}
        launch = command(**arguments)
        from redraft.cli.runs import start

        raise typer.Exit(start(command.__name__, arguments, replace(launch, inputs=launch.inputs | common), options))

    parameters = [task, *own.values(), *shared]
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
    for name, value in given.items():
        if isinstance(value, Path) and name != "html":
            refuse_oversized(value)
    for text in [given["task"] or "", *(given["criteria"] or ())]:
        if re.search("[\udc80-\udcff]", text):  # How Python holds the bytes that it could not decode.
            raise InputError(f"{text!r:.60} is not UTF-8. Set the terminal to UTF-8, or give the task on stdin with -.")
    validated(Settings, {name: value for name in Shared.__annotations__ if (value := given[name]) is not None})


def shallow(inputs: Row) -> Row:
    from redraft.files.limits import MAX_DEPTH, too_deep

    for name, value in inputs.items():
        if too_deep(value):
            raise InputError(f"The input {name} is nested over {MAX_DEPTH} deep. Flatten it.")
    return inputs


def read(path: Path | None) -> str | None:
    """The text of a file option. An empty file is an error, since a graph would take it for no input at all."""
    from redraft.files import read_text

    if path is None:
        return None
    if not (text := read_text(path)).strip():
        raise InputError(f"{path} is empty. Give a file with content, or leave the option out.")
    return text
