"""The state that the nodes share."""

import operator
from collections.abc import Sequence
from itertools import chain
from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import DeltaChannel
from langgraph.managed import RemainingSteps
from typing_extensions import TypedDict

from redraft.state.inputs import Output
from redraft.state.report import Iteration, Origin, StopReason, ToolCall, Usage, add_usage, no_usage
from redraft.state.settings import Settings

Update = dict[str, Any]


class Turn(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Background(TypedDict):
    """What both roles get of the thread, whatever the recipe. Attachments stay in `messages`, uncopied."""

    rules: list[str]
    """The system messages."""
    earlier_calls: list[ToolCall]
    tool_calls: list[ToolCall]
    """The calls since the user's last message, which every draft rests on."""
    said_since: list[Turn]
    """What other agents have said since that message."""


class Run(TypedDict):
    """What `prepare` fixes for the whole run. It is state because servers forget the context on resume."""

    id: str
    inputs: dict[str, Any]
    settings: Settings
    model: str | None
    critic: str | None
    checks_only: bool
    """The default critic would add nothing, so it is left out."""
    context: str
    """What both roles read before the task."""
    instructions: str
    """What only the producer reads, after the task."""
    warnings: list[str]
    lessons: str
    standing_brief: str
    standing_rubric: list[str]
    background: NotRequired[Background]


class NextDraft(TypedDict):
    """Where the next draft comes from. With a `draft`, no model is called."""

    origin: Origin
    draft: str | None


class Stop(TypedDict):
    reason: StopReason
    error: str | None


class Opinion(TypedDict):
    """An independent solution, drawn once a run."""

    model: str
    draft: str
    fault: str | None
    """Why it counts for nothing, if it does."""
    usage: Usage


def accumulate(total: Usage, more: Usage) -> Usage:
    return add_usage(total or no_usage(), more)


def extended(so_far: list[Iteration], writes: Sequence[list[Iteration]]) -> list[Iteration]:
    return list(chain(so_far, *writes))


class LoopState(Output):
    run: Run
    move: NextDraft
    pending: Annotated[list[Iteration], operator.add]
    """This iteration's drafts, until the critic has concluded on them."""
    failures: Annotated[list[Stop], operator.add]
    """This iteration's calls for a draft that brought none."""
    iterations: list[Iteration]
    older_iterations: Annotated[list[Iteration], DeltaChannel(extended)]
    """Those that a long run has moved out of `iterations`. See `overflow.py`."""
    iteration: int
    """The iteration in progress, from 1."""
    last_iteration: int
    producer_history: list[Turn]
    written: Annotated[dict[str, AnyMessage], operator.or_]
    """The model's own message for each draft, by the draft's digest, until the run ends."""
    opinions: list[Opinion]
    stall: Literal["stalled", "oscillating"] | None
    """The worst stall so far. It has had its one fresh draft."""
    guidance: list[str]
    skip: bool
    halt: Stop | None
    usage: Annotated[Usage, accumulate]
    steps_left: RemainingSteps
    draft: NotRequired[str]
    """An input, or an edit made by forking a checkpoint. Either way it lasts one step."""
    candidate: NotRequired[int]
