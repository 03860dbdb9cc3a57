"""Joins the records of a long summary's parts into the record of one draft."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from redraft.decisions import ranking
from redraft.state.loop import Halt
from redraft.state.report import (
    CRITIC,
    REPLY,
    CheckRecord,
    Iteration,
    Origin,
    Outcome,
    Report,
    StopReason,
    add_usage,
    new_iteration,
    no_usage,
)

# Worst first.
_OUTCOMES: list[Outcome] = ["error", "failed", "not_run", "passed"]
_STOPS: list[StopReason] = [
    *("error", "time_budget", "token_budget", "cost_budget"),
    *("oscillating", "stalled", "max_iterations"),
]


@dataclass(frozen=True)
class Track:
    """The drafts of one part."""

    iterations: Sequence[Iteration]
    returned: int = 0
    """The index of the one that its loop chose."""
    first: int = 0
    """The index of the first new one. Any before it is already in the whole's record."""
    halt: Halt | None = None

    def best_by(self, lap: int) -> Iteration:
        if not (so_far := self.iterations[: self.first + lap + 1]):
            return new_iteration("", "first")
        return so_far[self.returned if self.returned < len(so_far) else ranking.best(so_far)]

    @property
    def new(self) -> Sequence[Iteration]:
        return self.iterations[self.first :]


def track_of(report: Report, first: int) -> Track:
    halt: Halt = {"reason": report["stop_reason"], "error": report["error"]}
    returned = (report["best_iteration"] or 1) - 1
    return Track(report["iterations"], returned, first, None if report["status"] == "verified" else halt)


def merge_laps(tracks: Sequence[Track], origin: Origin) -> list[Iteration]:
    """A draft of the whole for each lap, made of every part's best by then."""
    laps = []
    for lap in range(max(len(track.new) or bool(track.iterations) for track in tracks)):
        best = [track.best_by(lap) for track in tracks]
        written = [track.new[lap] for track in tracks if lap < len(track.new)]
        merged = _merge(best, written[0]["origin"] if lap else origin)
        merged["usage"] = reduce(add_usage, (part["usage"] for part in written), no_usage())
        merged["seconds"] = merged["usage"]["seconds"]
        merged["notes"] = "\n".join(part["notes"] for part in written if part["notes"])
        merged["candidates"] = [
            {"draft": part["draft"], "checks": part["checks"], "findings": part["findings"]}
            for part in written
            if part not in best
        ]
        laps.append(merged)
    return laps


def _merge(parts: Sequence[Iteration], origin: Origin) -> Iteration:
    """The parts as one draft. Each check has its worst outcome, and a part that it never saw counts as `not_run`."""
    drafted = [part for part in parts if not ranking.is_placeholder(part["draft"])]
    merged = new_iteration("\n\n".join(part["draft"] for part in drafted), origin)
    names = dict.fromkeys(check["name"] for part in drafted for check in part["checks"])
    merged["checks"] = [_merge_check(name, parts) for name in names]
    merged["findings"] = [finding for part in drafted for finding in part["findings"]]
    merged["rulings"] = [ruling for part in drafted for ruling in part["rulings"]]
    scores = [part["score"] for part in parts if part["score"] is not None]
    merged["score"] = min(scores) if len(scores) == len(parts) else None
    return merged


def with_parts_verdict(checked: Iteration, merged: Iteration) -> Iteration:
    """`checked` has had the objective checks as a whole. Add what only the parts know."""
    known = {check["name"]: check for check in merged["checks"]}
    checks = [known[REPLY]] if REPLY in known else []
    for check in checked["checks"]:
        theirs = known.get(check["name"], check)
        if check["name"] == CRITIC or (check["outcome"] == "not_run" and theirs["outcome"] != "passed"):
            check = theirs
        elif check["outcome"] == "not_run":  # Time ran out. The parts' passes rank the draft, but do not verify it.
            check = {**check, "share": theirs["share"]}
        checks.append(check)
    rerun = {check["name"] for check in checked["checks"] if check["outcome"] != "not_run"}
    inherited = [finding for finding in merged["findings"] if finding["check"] not in rerun]
    return {
        **merged,
        "draft": checked["draft"],
        "digest": checked["digest"],
        "checks": checks,
        "findings": [*checked["findings"], *inherited],
        "evidence": checked["evidence"],
        "details": checked["details"],
        "repair": checked["repair"],
    }


def worst_halt(tracks: Sequence[Track]) -> Halt | None:
    halts = [track.halt for track in tracks if track.halt]
    return min(halts, key=lambda halt: _STOPS.index(halt["reason"]), default=None)


def _merge_check(name: str, parts: Sequence[Iteration]) -> CheckRecord:
    records = [check for part in parts for check in part["checks"] if check["name"] == name]
    outcomes = [check["outcome"] for check in records] + ["not_run"] * (len(records) < len(parts))
    share = sum(check["share"] for check in records) / len(parts)
    return {**records[0], "outcome": min(outcomes, key=_OUTCOMES.index), "share": share}
