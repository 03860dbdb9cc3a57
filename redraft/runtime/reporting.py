"""Turns the state into the report."""

from redraft.decisions import ranking
from redraft.decisions.caveats import caveats_of
from redraft.decisions.outcomes import declined, not_run, outcome_of
from redraft.models.typed import plain_value
from redraft.prompts import transcript
from redraft.runtime.config import LoopConfig
from redraft.state.report import REPLY, VERSION, Iteration, Report, Status, Usage, new_iteration
from redraft.state.run import LoopState, Stop

CANNOT_ANSWER = "This cannot be answered from what was given:"
UNCONFIRMED = "With no critic, nobody has confirmed that."
SMALL_CRITIC = "The embedded model was the critic, and small models pass faulty work. Rely only on the other checks."
SMALL_CRITIC_ALONE = "Only the embedded model judged this, and small models pass faulty work. Add an objective check."


def build_report(state: LoopState, loop: LoopConfig, halt: Stop, usage: Usage) -> Report:
    run = state["run"]
    # Drafts are still pending when a run skips the checks or is interrupted.
    iterations = [*state["iterations"], *state["pending"]]
    index = _returned(state, iterations, halt) if iterations else None
    best = new_iteration("", "first") if index is None else iterations[index]
    if not ranking.was_checked(best):
        best = {**best, "checks": [not_run(name) for name in loop.check_names(run)], "findings": []}

    status: Status = "verified" if ranking.is_verified(best) else "unverified"
    reason = "passed" if status == "verified" else "error" if halt["reason"] == "passed" else halt["reason"]
    warnings = [*run["warnings"], *transcript.unseen_results(best["tool_calls"])]
    if loop.reenters and iterations and (later := iterations[-1]["tool_calls"][len(best["tool_calls"]) :]):
        warnings.append(f"After it wrote this, the agent called {', '.join(dict.fromkeys(c['name'] for c in later))}.")
    if status == "verified" and any(critic.model.small for critic in loop.critics(run)):
        warnings.append(SMALL_CRITIC_ALONE if len(best["checks"]) == 1 else SMALL_CRITIC)
    caveats = caveats_of(best)
    if reason == "unanswerable":
        caveats = [f"{CANNOT_ANSWER} {declined(best)}", *[UNCONFIRMED] * (not loop.critics(run))]
    output = "" if reason == "unanswerable" else best["draft"]
    typed = loop.recipe.language == "json" or loop.output_type(iterations)
    return {
        "status": "unchecked" if reason == "skipped" else status,
        "stop_reason": reason,
        "output": output,
        "value": plain_value(output) if typed and outcome_of(best, REPLY) is None else None,
        "findings": best["findings"],
        "checks": best["checks"],
        "iterations": iterations,
        "best_iteration": None if index is None else index + 1,
        "usage": usage,
        "details": {**best["details"], **loop.recipe.details(run["inputs"], best)},
        "warnings": warnings,
        "caveats": list(dict.fromkeys([*caveats, *warnings])),
        "error": halt["error"],
        "graph": loop.name,
        "recipe": loop.recipe.name,
        "language": loop.recipe.language,
        "task": run["inputs"]["task"],
        "models": {title: role.model.name for title, role in loop.roles(run).items()},
        "run_id": run["id"],
        "version": VERSION,
    }


def _returned(state: LoopState, iterations: list[Iteration], halt: Stop) -> int:
    """The best draft, unless a person or the mode has a claim on another."""
    best, last, settings = ranking.best(iterations), len(iterations) - 1, state["run"]["settings"]
    if iterations[last]["origin"] == "edited" or halt["reason"] == "unanswerable":
        return last
    if ranking.is_verified(iterations[best]):
        return best
    if settings["one_pass"] and ranking.no_worse_objectively(iterations[last], iterations[0]):
        return last
    if settings["ship_first"] and not ranking.materially_better(iterations[best], iterations[0]):
        return 0
    return best
