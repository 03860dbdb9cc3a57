"""Says where the search sets out from: the start, or the step before a failed solution went wrong."""

from redraft.decisions.search import back, first_at_fault, new_search
from redraft.runtime.step import Step
from redraft.state.loop import Update
from redraft.state.search import SearchState


async def backtrack(state: SearchState, step: Step) -> Update:
    if not state["iterations"]:  # Which also clears the last run's search from the thread.
        return {"search": new_search()}
    if state["move"]["draft"] is not None:
        return {}
    search, failed = state["search"], state["iterations"][-1]
    if len(state["guidance"]) > search["guidance_heard"]:
        return {"search": {**new_search(), "guidance_heard": len(state["guidance"])}}
    depth = 0 if state["stall"] else first_at_fault(search["path"], failed)
    step.emit("note", text=f"back to step {depth + 1}")
    return {"search": back(search, depth, failed)}
