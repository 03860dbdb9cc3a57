"""Returns the best draft, with a true account of what it passed."""

from langgraph.types import Overwrite

from redraft.decisions.ranking import digest
from redraft.nodes.remember import remember
from redraft.runtime.answering import final_message, message_text
from redraft.runtime.node import NodeContext
from redraft.runtime.reporting import build_report
from redraft.state.report import Report
from redraft.state.run import LoopState, Update


async def finalize(state: LoopState, node: NodeContext) -> Update:
    report = await closing_report(state, node)
    written = state["written"].get(digest(report["output"]))
    message = final_message(message_text(report, node.loop), report, node.loop, written, state["messages"])
    return {"reflection": report, "messages": [message], "written": Overwrite({})}


async def closing_report(state: LoopState, node: NodeContext) -> Report:
    halt = state["halt"] or {"reason": "skipped", "error": None}
    report = build_report(state, node.loop, halt, node.budget.total())
    if not node.outer:
        await remember(report, state["run"], node)
    outcome = {"status": report["status"], "stop_reason": report["stop_reason"]}
    node.emit("finalize", iteration=len(report["iterations"]), best_iteration=report["best_iteration"], **outcome)
    return report
