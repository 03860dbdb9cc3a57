"""Counts a failed iteration, and halts the run if another is not allowed."""

from redraft.errors import InputError
from redraft.runtime.node import NodeContext
from redraft.state.report import StopReason
from redraft.state.run import LoopState, Update

STEPS_FOR_AN_ITERATION = 10
"""Enough of LangGraph's recursion limit for one more iteration and the report."""


async def count_iteration(state: LoopState, node: NodeContext) -> Update:
    if state["pending"] or not state["iterations"]:
        raise InputError(
            'The critic has not judged this draft, so a fork cannot stand in for it. Edit it with as_node="producer".'
        )
    reason: StopReason | None = None
    if state["iteration"] >= state["last_iteration"] or state["steps_left"] < STEPS_FOR_AN_ITERATION:
        reason = "max_iterations"
    elif not state["iterations"][-1]["repair"]:  # A repair needs no call.
        reason = node.budget.spent()
    node.emit("count_iteration", stop_reason=reason)
    return {"iteration": state["iteration"] + 1, "halt": reason and {"reason": reason, "error": None}}
