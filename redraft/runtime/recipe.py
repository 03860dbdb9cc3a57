"""What makes one graph differ from another. A recipe touches no node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AnyMessage

from redraft.checks.base import CheckLike
from redraft.prompts import critic, producer
from redraft.prompts.fence import code_block, paragraphs
from redraft.state.findings import Criterion
from redraft.state.inputs import Input
from redraft.state.loop import Turn
from redraft.state.report import Iteration, Report
from redraft.state.settings import Settings

Inputs = Mapping[str, Any]


@dataclass(frozen=True)
class Job:
    """A run's request, as a recipe first sees it."""

    inputs: Inputs
    settings: Settings
    has_critic: bool
    embedded: bool
    """The producer is the embedded engine, with its small window and slow prompts."""
    conversation: list[Turn]
    """Recent exchanges, when the task is the last turn of a chat."""
    messages: Sequence[AnyMessage]
    """The whole thread."""
    previous: Report | None
    """This graph's last report on the thread."""


@dataclass(frozen=True)
class Assignment:
    context: str = ""
    """Both roles read this before the task."""
    instructions: str = ""
    """Only the producer reads this, after the task."""
    warnings: Sequence[str] = ()
    notes: Mapping[str, Any] = field(default_factory=dict)
    """JSON values that join the run's inputs, for the recipe's other methods."""
    checks_suffice: bool = False
    """The objective checks can verify a draft with no critic."""


class Recipe:
    name = "reflect"
    inputs: type = Input
    brief = producer.BRIEF
    critic_brief = ""
    rubric: Sequence[str] = ()
    language: str | None = None
    """The language of the fenced block that holds the draft. `None` for prose."""

    def __init__(self, **defaults: Any) -> None:
        """`defaults` stand in for the inputs that a run leaves out."""
        self.defaults = {name: value for name, value in defaults.items() if value is not None}

    def assign(self, job: Job) -> Assignment:
        """Called once a run, before any model. It may block, and raises `InputError` for bad input."""
        return Assignment(
            paragraphs(producer.source(job.inputs.get("source")), producer.conversation(job.conversation))
        )

    def checks(self, inputs: Inputs) -> Sequence[CheckLike]:
        """Called on every lap, so it only builds them."""
        return ()

    def criteria(self, inputs: Inputs, draft: str) -> Sequence[Criterion]:
        """What the critic rules on, besides the user's criteria."""
        return [Criterion(text) for text in self.rubric or (() if inputs["criteria"] else critic.RUBRIC)]

    def choose(self, inputs: Inputs, blocks: list[str]) -> str:
        """The draft among a reply's fenced blocks, or within a reply that has none."""
        return blocks[-1]

    def details(self, inputs: Inputs, best: Iteration) -> dict[str, Any]:
        return best["details"]

    def present(self, report: Report) -> str:
        """The output as a chat message shows it."""
        return code_block(self.language, report["output"]) if self.language else report["output"]
