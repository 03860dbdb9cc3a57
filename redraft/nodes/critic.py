"""Has the critic judge a draft that passed the objective checks, and closes the iteration."""

from langgraph.types import Overwrite

from redraft.decisions import ranking
from redraft.decisions.outcomes import declined, outcome_of, ready_for_critic
from redraft.runtime.checking import run_checks
from redraft.runtime.node import NodeContext
from redraft.runtime.review import review
from redraft.state.report import CRITIC, UNAVAILABLE, Iteration, Usage, add_usage
from redraft.state.run import LoopState, Stop, Update


async def critic(state: LoopState, node: NodeContext) -> Update:
    if not state["pending"]:
        return {"halt": state["failures"][-1] if state["failures"] else state["halt"], "failures": Overwrite([])}
    drafts, halt = await _judge_until_one_passes(state, node)
    chosen = drafts.pop(ranking.best(drafts))
    usage = _usage_since(node.budget.total(), state["iterations"])
    rivals = [{"draft": d["draft"], "checks": d["checks"], "findings": d["findings"]} for d in drafts]
    chosen = {**chosen, "candidates": [*chosen["candidates"], *rivals], "usage": usage, "seconds": usage["seconds"]}
    passed = ranking.is_verified(chosen)
    node.emit("critic", passed=passed, checks=chosen["checks"], findings=chosen["findings"], score=chosen["score"])
    return {
        "iterations": [*state["iterations"], chosen],
        "pending": Overwrite([]),
        "failures": Overwrite([]),
        "halt": _conclusion(chosen) or halt,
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
    if state["run"]["settings"]["one_pass"] and state["move"]["origin"] in ("revision", "repair"):
        return drafts, None
    for index, draft in enumerate(drafts):
        if ready_for_critic(draft):
            twin = _judged_twin(draft, [*state["iterations"], *drafts[:index]])
            drafts[index], halt = (twin, None) if twin else await review(draft, state, node)
            if halt:
                return drafts, halt
        if ranking.is_verified(drafts[index]):
            break
    return drafts, None


def _conclusion(draft: Iteration) -> Stop | None:
    """Why no further draft is needed, or could help."""
    if ranking.is_verified(draft):
        return {"reason": "passed", "error": None}
    if declined(draft) and outcome_of(draft, CRITIC) in ("passed", None):
        return {"reason": "unanswerable", "error": None}
    for finding in draft["findings"]:
        if finding["kind"] == UNAVAILABLE:
            return {"reason": "error", "error": finding["issue"]}
    return None


def _judged_twin(draft: Iteration, earlier: list[Iteration]) -> Iteration | None:
    """The same text gets the same verdict. Asking again would cost a call, and pass it by luck in the end."""
    for twin in earlier:
        same = all(dict(twin)[key] == dict(draft)[key] for key in ("draft", "dispute", "evidence", "tool_calls"))
        if same and outcome_of(twin, CRITIC) == "failed":
            return {**twin, "origin": draft["origin"], "notes": draft["notes"], "spent": draft.get("spent", {})}
    return None


def _usage_since(total: Usage, earlier: list[Iteration]) -> Usage:
    seconds = max(0.0, total["seconds"] - sum(iteration["seconds"] for iteration in earlier))
    for iteration in earlier:
        total = add_usage(total, iteration["usage"], sign=-1)
    return {**total, "seconds": seconds}
