"""Has the critic judge a draft that passed the objective checks, and closes the lap."""

from langgraph.types import Overwrite

from redraft.decisions import ranking
from redraft.decisions.outcomes import ready_for_critic, with_error, with_verdict
from redraft.nodes.checks import run_checks
from redraft.runtime.budget import Stopped
from redraft.runtime.node import NodeContext
from redraft.runtime.review import review
from redraft.state.report import CRITIC, Iteration, Usage, add_usage
from redraft.state.run import LoopState, Stop, Update


async def critic(state: LoopState, node: NodeContext) -> Update:
    if not state["pending"]:
        return {"halt": state["failures"][-1] if state["failures"] else state["halt"], "failures": Overwrite([])}
    drafts, halt = await _judge_until_one_passes(state, node)
    chosen = drafts.pop(ranking.best(drafts))
    usage = _lap_usage(node.budget.total(), state["iterations"])
    rivals = [{"draft": d["draft"], "checks": d["checks"], "findings": d["findings"]} for d in drafts]
    chosen = {**chosen, "candidates": [*chosen["candidates"], *rivals], "usage": usage, "seconds": usage["seconds"]}
    passed = ranking.is_verified(chosen)
    node.emit("critic", passed=passed, checks=chosen["checks"], findings=chosen["findings"], score=chosen["score"])
    return {
        "iterations": [*state["iterations"], chosen],
        "pending": Overwrite([]),
        "failures": Overwrite([]),
        "halt": {"reason": "passed", "error": None} if passed else halt,
    }


async def _judge_until_one_passes(state: LoopState, node: NodeContext) -> tuple[list[Iteration], Stop | None]:
    # A fork may have edited a draft since the checks ran.
    drafts = [
        draft if ranking.was_checked(draft) else await run_checks(draft, state, node) for draft in state["pending"]
    ]
    drafts.sort(key=ranking.rank, reverse=True)
    if node.budget.seconds_left() == 0:
        return drafts, {"reason": "time_budget", "error": None}
    if state["halt"]:
        return drafts, state["halt"]
    role = node.loop.critic(state["run"])
    unreviewed = state["run"]["settings"]["one_pass"] and state["move"]["origin"] in ("revision", "repair")
    if not role or unreviewed:
        return drafts, None
    for index, draft in enumerate(drafts):
        if not ready_for_critic(draft):
            continue
        try:
            twin = _judged_twin(draft, [*state["iterations"], *drafts[:index]])
            drafts[index] = twin or with_verdict(draft, await review(draft, role, state, node))
        except Stopped as stop:
            if stop.halt["reason"] == "error":
                drafts[index] = with_error(draft, CRITIC, stop.halt["error"] or "")
            return drafts, stop.halt
        if ranking.is_verified(drafts[index]):
            break
    return drafts, None


def _judged_twin(draft: Iteration, earlier: list[Iteration]) -> Iteration | None:
    """The same text gets the same verdict. Asking again would cost a call, and pass it by luck in the end."""
    for twin in earlier:
        failed = any(check["name"] == CRITIC and check["outcome"] == "failed" for check in twin["checks"])
        if failed and (twin["draft"], twin["dispute"], twin["evidence"]) == (
            draft["draft"],
            draft["dispute"],
            draft["evidence"],
        ):
            return {**twin, "origin": draft["origin"], "notes": draft["notes"], "tool_calls": draft["tool_calls"]}
    return None


def _lap_usage(total: Usage, earlier: list[Iteration]) -> Usage:
    seconds = max(0.0, total["seconds"] - sum(iteration["seconds"] for iteration in earlier))
    for iteration in earlier:
        total = add_usage(total, iteration["usage"], sign=-1)
    return {**total, "seconds": seconds}
