"""Laps of a long summary: the parts are joined, and the joined text is what gets checked."""

from dataclasses import replace

from redraft.decisions import ranking
from redraft.decisions.outcomes import ready_for_critic, with_error, with_verdict
from redraft.graphs.frame import Graph
from redraft.graphs.summary_merge import merge_laps, with_parts_verdict, worst_halt
from redraft.graphs.summary_parts import run_parts
from redraft.nodes.checks import run_checks
from redraft.runtime.budget import Stopped
from redraft.runtime.review import review
from redraft.runtime.step import Step
from redraft.state.loop import Halt, LoopState, Run, Update
from redraft.state.report import CRITIC, Iteration, add_usage, new_iteration


async def write_in_parts(part_loop: Graph, state: LoopState, step: Step) -> Update:
    """Closes its own laps. With no halt, only the whole is at fault, and the loop comes back for another."""
    laps, halt = await _laps(part_loop, state, step)
    if not laps:
        return {"halt": halt}
    iterations = [*state["iterations"], *laps]
    usage = step.budget.total()
    for earlier in iterations[:-1]:
        usage = {**add_usage(usage, earlier["usage"], sign=-1), "seconds": usage["seconds"] - earlier["seconds"]}
    last = iterations[-1]
    last["seconds"] = usage["seconds"] = max(0.0, usage["seconds"])
    last["usage"] = usage
    if passed := ranking.is_verified(last):
        halt = {"reason": "passed", "error": None}
    elif step.budget.seconds_left() == 0:
        halt = {"reason": "time_budget", "error": None}
    lap = state["iteration"] + len(laps) - 1
    step.emit("producer", iteration=lap, draft=last["draft"], origin=last["origin"], provisional=False)
    step.emit(
        "checks", iteration=lap, checks=last["checks"], findings=[f for f in last["findings"] if f["check"] != CRITIC]
    )
    step.emit(
        "critic", iteration=lap, passed=passed, checks=last["checks"], findings=last["findings"], score=last["score"]
    )
    return {"iterations": iterations, "iteration": lap, "halt": halt}


async def _laps(part_loop: Graph, state: LoopState, step: Step) -> tuple[list[Iteration], Halt | None]:
    run, origin, given = state["run"], state["move"]["origin"], state["move"]["draft"]
    first = None if given is None else await run_checks(new_iteration(given, origin), state, step)
    if first and not (step.loop.critic(run) and ready_for_critic(first)):
        return [first], None
    tracks = await run_parts(part_loop, state, step)
    laps: list[Iteration] = []
    for merged in merge_laps(tracks, origin):
        # What was handed in comes back word for word, not as its parts rejoined.
        checked = first if first and not laps else await run_checks(merged, state, step)
        laps.append(with_parts_verdict(checked, merged))
    if not (laps and run["inputs"]["criteria"]):
        return laps, worst_halt(tracks)
    laps[-1], halt = await _rule_on_criteria(laps[-1], state, step)
    return laps, halt or worst_halt(tracks)


async def _rule_on_criteria(draft: Iteration, state: LoopState, step: Step) -> tuple[Iteration, Halt | None]:
    """The caller's criteria are about the whole, so the parts' critics cannot pass it alone."""
    player = step.loop.critic(state["run"])
    *objective, parts = draft["checks"]
    if not player or parts["outcome"] != "passed":
        return draft, None
    draft = {**draft, "checks": [*objective, {**parts, "outcome": "not_run"}]}
    if not ready_for_critic(draft):
        return draft, None
    for twin in state["iterations"]:
        if twin["draft"] == draft["draft"] and twin["checks"][-1]["outcome"] == "failed":
            return {**twin, "origin": draft["origin"]}, None  # Asked again, the critic would pass it by luck.
    # The source is too long to show, and the histories are about drafts of that length.
    run: Run = {**state["run"], "context": "", "inputs": {**state["run"]["inputs"], "parts_passed": True}}
    alone: LoopState = {**state, "run": run, "producer_history": [], "critic_history": []}
    try:
        verdict = await review(draft, player, alone, step)
    except Stopped as stop:
        failed = stop.halt["reason"] == "error"
        return with_error(draft, CRITIC, stop.halt["error"] or "") if failed else draft, stop.halt
    return with_verdict(draft, replace(verdict, rulings=[*draft["rulings"], *verdict.rulings])), None
