"""Runs the objective checks, all of them, on this iteration's drafts."""

from langgraph.types import Overwrite

from redraft.runtime.checking import run_checks
from redraft.runtime.node import NodeContext
from redraft.state.report import Iteration, new_iteration
from redraft.state.run import LoopState, Update


async def checks(state: LoopState, node: NodeContext) -> Update:
    drafts = [new_iteration(state["draft"], "edited")] if state.get("draft") else state["pending"]
    checked: list[Iteration] = []
    for draft in drafts:
        checked.append(iteration := await run_checks(draft, state, node, checked))
        node.emit("checks", checks=iteration["checks"], findings=iteration["findings"])
    # An edit reopens a run that had stopped.
    return {"pending": Overwrite(checked), **({"halt": None} if state.get("draft") else {})}
