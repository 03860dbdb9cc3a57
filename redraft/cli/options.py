"""The options that the commands of all graphs share."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from redraft.cli.outputs import ExportFile, HtmlFile
from redraft.graphs.launch import Launch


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
    export: ExportFile = None
    thread: Annotated[str | None, Option(metavar="NAME", help="Start or continue the conversation of this name.")] = (
        None
    )


def chosen_options(shared: Shared, launch: Launch) -> tuple[str | None, dict[str, Any]]:
    """The producer and the options that the command line and the environment choose, as JSON values."""
    from redraft.models.providers import default_spec
    from redraft.state.settings import Settings

    critic = shared.critic or (None if "critic" in launch.defaults else os.environ.get("REDRAFT_CRITIC") or None)
    names = {"criteria", *Settings.__annotations__}
    # A flag that was not given must not undo what the graph's author chose.
    given = {f.name: value for f in fields(shared) if (value := getattr(shared, f.name)) != f.default}
    options = {name: value for name, value in given.items() if name in names} | ({"critic": critic} if critic else {})
    return shared.model or (None if launch.defaults.get("producer") else default_spec()), options


def with_defaults(launch: Launch, model: str | None, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The arguments of `launch.create`. A new model keeps its role's instructions, and criteria add up."""
    from redraft.models.role import Role

    merged = {**launch.defaults, **options, **({"producer": model} if model else {})}
    for name in ("producer", "critic"):
        if isinstance(role := launch.defaults.get(name), Role) and isinstance(merged[name], str):
            merged[name] = replace(role, model=merged[name])
    if "criteria" in options:
        merged["criteria"] = [*launch.defaults.get("criteria", ()), *options["criteria"]]
    return merged.pop("producer"), merged
