"""The state of a search for a solution, step by step."""

from typing_extensions import TypedDict

from redraft.state.report import FindingRecord, Iteration, ToolCall
from redraft.state.run import LoopState, Stop


class ReasoningStep(TypedDict):
    """A step of the solution."""

    text: str
    faults: list[FindingRecord]
    """Empty for a step that passed."""
    dispute: str
    tool_calls: list[ToolCall]


class DeadEnd(TypedDict):
    depth: int
    """How many steps stood before it."""
    text: str
    why: str


class Search(TypedDict):
    path: list[ReasoningStep]
    dead_ends: list[DeadEnd]
    proposed: int
    """Steps asked for so far, kept or not. It only grows, so the search ends."""
    furthest: list[ReasoningStep]
    """The longest path so far: what there is to show if no answer is reached."""
    guidance_heard: int
    """Each new word from a person starts a new search."""


class Proposal(TypedDict):
    """What the subgraph made of one step."""

    best: Iteration | None
    stop: Stop


class SearchState(LoopState):
    search: Search
    proposal: Proposal | None
