"""Returns the best draft, with a true account of what it passed."""

from langchain_core.messages import AIMessage

from redraft.nodes.remember import remember
from redraft.runtime.node import NodeContext
from redraft.runtime.reporting import build_report, message_text
from redraft.state.run import LoopState, Update


async def finalize(state: LoopState, node: NodeContext) -> Update:
    halt = state["halt"] or {"reason": "skipped", "error": None}
    report = build_report(state, node.loop, halt, node.budget.total())
    if not node.outer:
        await remember(report, state["run"], node)
    outcome = {"status": report["status"], "stop_reason": report["stop_reason"]}
    node.emit("finalize", iteration=len(report["iterations"]), best_iteration=report["best_iteration"], **outcome)
    # With the run's id, a replayed step replaces the message instead of adding a second.
    message = AIMessage(message_text(report, node.loop), id=report["run_id"], response_metadata=outcome)
    return {"reflection": report, "messages": [message]}
