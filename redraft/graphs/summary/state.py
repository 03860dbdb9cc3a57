"""The state of a summary that is written in parts."""

import operator
from typing import Annotated

from langchain_core.messages import AnyMessage
from typing_extensions import TypedDict

from redraft.graphs.summary.recipe import PartInput
from redraft.state.report import Iteration, Usage
from redraft.state.run import LoopState, Run, Stop


class PartResult(TypedDict):
    """The drafts of one part."""

    index: int
    iterations: list[Iteration]
    returned: int
    """The index of the one that its loop chose."""
    first: int
    """The index of the first new one. Any before it is already in the whole's record."""
    halt: Stop | None


class PartRequest(TypedDict):
    """What is sent to the node `part`."""

    index: int
    count: int
    inputs: PartInput
    first: int
    max_iterations: int
    run: Run
    iteration: int
    usage: Usage
    messages: list[AnyMessage]
    """Those that have attachments."""


class SummaryState(LoopState):
    waiting: list[tuple[int, str]]
    """The parts that have no result yet: the index of each, and its text to judge first, if any."""
    at_once: int
    parts: Annotated[list[PartResult], operator.add]
