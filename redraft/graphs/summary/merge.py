"""Joins the records of a long summary's parts into the record of one draft."""

from collections.abc import Callable, Sequence
from functools import reduce

from redraft.decisions import ranking
from redraft.decisions.outcomes import not_run
from redraft.graphs.summary.state import PartResult
from redraft.state.report import (
    CRITIC,
    REPLY,
    CheckRecord,
    Iteration,
    Origin,
    Outcome,
    StopReason,
    add_usage,
    new_iteration,
    no_usage,
)
from redraft.state.run import Stop

# Worst first.
_OUTCOMES: list[Outcome] = ["error", "failed", "not_run", "passed"]
_STOPS: list[StopReason] = [
    *("error", "time_budget", "token_budget", "cost_budget"),
    *("oscillating", "stalled", "max_iterations"),
]


def merged_iterations(parts: Sequence[PartResult], origin: Origin, join: Callable[[list[str]], str]) -> list[Iteration]:
    """A draft of the whole for each iteration that the parts ran, made of every part's best by then."""
    new = [part["iterations"][part["first"] :] for part in parts]
    iterations = []
    for number in range(max(len(drafts) or bool(part["iterations"]) for part, drafts in zip(parts, new, strict=True))):
        best = [_best_by(part, number) for part in parts]
        written = [drafts[number] for drafts in new if number < len(drafts)]
        merged = _merge(best, written[0]["origin"] if number else origin, join)
        merged["usage"] = reduce(add_usage, (part["usage"] for part in written), no_usage())
        merged["seconds"] = merged["usage"]["seconds"]
        merged["notes"] = "\n".join(part["notes"] for part in written if part["notes"])
        merged["candidates"] = [
            {"draft": part["draft"], "checks": part["checks"], "findings": part["findings"]}
            for part in written
            if part not in best
        ]
        iterations.append(merged)
    return iterations


def as_whole(merged: Iteration, names: Sequence[str]) -> Iteration:
    """The record that the whole's checks start from. The parts' passes rank the draft, but do not verify it."""
    known = {check["name"]: check for check in merged["checks"]}
    checks: list[CheckRecord] = [known.get(name, not_run(name)) for name in [REPLY] * (REPLY in known) + [*names]]
    return {
        **merged,
        "digest": ranking.digest(merged["draft"]),
        "checks": [{**check, "outcome": "not_run"} if check["outcome"] == "passed" else check for check in checks],
        "parts_passed": CRITIC in known and known[CRITIC]["outcome"] == "passed",
    }


def worst_halt(parts: Sequence[PartResult]) -> Stop | None:
    halts = [part["halt"] for part in parts if part["halt"]]
    return min(halts, key=lambda halt: _STOPS.index(halt["reason"]), default=None)


def _best_by(part: PartResult, number: int) -> Iteration:
    if not (so_far := part["iterations"][: part["first"] + number + 1]):
        return new_iteration("", "first")
    return so_far[part["returned"] if part["returned"] < len(so_far) else ranking.best(so_far)]


def _merge(parts: Sequence[Iteration], origin: Origin, join: Callable[[list[str]], str]) -> Iteration:
    """The parts as one draft. Each check has its worst outcome, and a part that it never saw counts as `not_run`."""
    drafted = [part for part in parts if not ranking.is_placeholder(part["draft"])]
    merged = new_iteration(join([part["draft"] for part in drafted]), origin)
    names = dict.fromkeys(check["name"] for part in drafted for check in part["checks"])
    merged["checks"] = [_merge_check(name, parts) for name in names]
    merged["findings"] = [finding for part in drafted for finding in part["findings"]]
    merged["rulings"] = [ruling for part in drafted for ruling in part["rulings"]]
    scores = [part["score"] for part in parts if part["score"] is not None]
    merged["score"] = min(scores) if len(scores) == len(parts) else None
    return merged


def _merge_check(name: str, parts: Sequence[Iteration]) -> CheckRecord:
    records = [check for part in parts for check in part["checks"] if check["name"] == name]
    outcomes = [check["outcome"] for check in records] + ["not_run"] * (len(records) < len(parts))
    share = sum(check["share"] for check in records) / len(parts)
    return {**records[0], "outcome": min(outcomes, key=_OUTCOMES.index), "share": share}
