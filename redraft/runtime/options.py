"""The keyword arguments that every graph's factory takes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer

from redraft.checks.base import CheckLike
from redraft.memory import Memory
from redraft.models.role import ModelLike, Role
from redraft.state.findings import Criterion
from redraft.state.report import Report
from redraft.state.settings import Limits, Settings


class Options(Settings, total=False):
    name: str
    """The graph's name in traces, reports, memory and a server's MCP endpoint. By default, its recipe's."""
    critic: Role | ModelLike | Sequence[Role | ModelLike] | None
    """By default the producer's model. A list is a panel, and `None` means objective checks only."""
    quorum: int | None
    """How many critics of a panel must pass a draft. By default, all of them."""
    second_opinion: Role | ModelLike | Sequence[Role | ModelLike] | None
    """Models that each solve the task once, blind to the draft. Code compares their results with the draft's."""
    checks: Sequence[CheckLike]
    """Functions of the draft, which run after the recipe's own checks."""
    criteria: Sequence[str | Criterion]
    """What the critic must rule on. A plain string is required."""
    reviser: Role | ModelLike
    """Writes every draft after the first."""
    route: Callable[[str], object] | ModelLike
    """A predicate of the task, or a cheap model, that says whether a request deserves reflection."""
    on_unverified: Literal["flag", "plain", "raise"] | Callable[[Report], str]
    """What the message of an unverified run holds: a warning and the draft, the draft alone, or the function's text."""
    stream_drafts: bool
    """Whether each draft's tokens go to the `messages` stream, with `iteration` in their metadata."""
    models: Mapping[str, ModelLike]
    """The models that a run's context may choose, by name."""
    ceilings: Limits
    """The most that a run's context may ask for."""
    remember: Memory
    """What the store keeps, and for how long."""
    checkpointer: Checkpointer
    """LangGraph's checkpointer, for threads, pauses and resuming."""
    store: BaseStore | None
    """LangGraph's store, where runs and lessons are kept."""
