"""The options that the commands of all graphs share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from redraft.cli.outputs import ExportFile, HtmlFile, writable
from redraft.graphs.launch import Row


@dataclass(frozen=True)
class Choices:
    """The options that go to a graph's factory. `None` leaves one to the environment, the file or the graph."""

    model: Annotated[str | None, Option(metavar="SPEC", help="PROVIDER:NAME, local, or a name from redraft.toml.")] = (
        None
    )
    critic: Annotated[
        list[str] | None, Option(metavar="SPEC|none", help="Repeat it for a panel. Default: the producer's model.")
    ] = None
    quorum: Annotated[int | None, Option(metavar="N", min=1, help="The critics that must pass. Default: all.")] = None
    second_opinion: Annotated[
        list[str] | None, Option(metavar="SPEC|none", help="Solves the task too, for code to compare. Repeatable.")
    ] = None
    criteria: Annotated[list[str] | None, Option(metavar="TEXT", help="For the critic to rule on. Repeatable.")] = None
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
        Literal["revise", "fresh"] | None, Option(help="How a later draft is made. Default: revise; fresh for local.")
    ] = None
    one_pass: Annotated[bool | None, Option(help="Draft, critique and revise once.")] = None
    memory: Annotated[bool | None, Option(help="Give the producer lessons from earlier runs.")] = None
    record: Annotated[bool | None, Option(help="Store this run. Default: on.")] = None


JUDGING = (
    *("model", "critic", "quorum", "second_opinion", "criteria"),
    *("time_budget", "token_budget", "cost_budget", "target_score", "verdict"),
)
"""The choices that still apply when the drafts are given."""

Concurrency = Annotated[
    int | None, Option("--concurrency", metavar="N", min=1, max=256, help="Runs at once. Default: 4; 1 for local.")
]


@dataclass(frozen=True)
class RunOptions:
    """What to run, and where its result goes."""

    task: Annotated[str | None, Argument(help="What to produce; - reads it from stdin.", show_default=False)] = None
    draft: Annotated[Path | None, Option(metavar="FILE", help="Judge this as the first iteration.")] = None
    thread: Annotated[str | None, Option(metavar="NAME", help="Start or continue a conversation.")] = None
    batch: Annotated[Path | None, Option(metavar="FILE", help="Rows of inputs: JSON Lines, JSON, CSV or XLSX.")] = None
    results: Annotated[
        Path | None, Option(metavar="FILE", callback=writable, help="Keep finished rows here, and skip those it has.")
    ] = None
    concurrency: Concurrency = None
    json: Annotated[bool, Option("--json", help="Print the report instead of the output.")] = False
    html: HtmlFile = None
    export: ExportFile = None


def without_a_person(chosen: Row) -> Row:
    """The command line has nobody to escalate to."""
    return {name: value for name, value in chosen.items() if name != "escalate"}
