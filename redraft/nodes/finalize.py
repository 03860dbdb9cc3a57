"""Returns the best draft, with a true account of what it passed."""

from langchain_core.messages import AIMessage

from redraft.nodes.remember import remember
from redraft.runtime.reporting import build_report, message_text
from redraft.runtime.step import Step
from redraft.state.loop import LoopState, Update


async def finalize(state: LoopState, step: Step) -> Update:
    halt = state["halt"] or {"reason": "skipped", "error": None}
    report = build_report(state, step.loop, halt, step.budget.total())
    if not step.outer:
        await remember(report, state["run"], step)
    outcome = {"status": report["status"], "stop_reason": report["stop_reason"]}
    step.emit("finalize", iteration=len(report["iterations"]), best_iteration=report["best_iteration"], **outcome)
    # With the run's id, a replayed step replaces the message instead of adding a second.
    message = AIMessage(message_text(report, step.loop), id=report["run_id"], response_metadata=outcome)
    return {"reflection": report, "messages": [message]}
