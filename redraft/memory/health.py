"""How a loop is doing, from its runs' tallies."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean
from typing import Any

from redraft.memory.tallies import Tally

RECENT_RUNS = 200
ENOUGH_RUNS = 10
NEARLY_ALL = 0.9
CORRECTIONS_TO_WARN = 2
CREEP = 0.5
"""Iterations a request, between the earlier and the later half of the recent runs."""


def figures(runs: Sequence[Tally], corrected: Collection[str], seconds: float, share: float) -> dict[str, Any]:
    """Rates leave out the runs that were routed past reflection, and are `None` where there is nothing to go by."""
    checked = [run for run in runs if run.status != "unchecked"]
    passes = Counter(run.passed_at for run in checked if run.passed_at)
    lengths = Counter(run.laps for run in checked)
    times = sorted(run.seconds for run in runs)
    in_time = _rate(sum(bool(run.passed_at) and run.seconds <= seconds for run in checked), len(checked))
    wrong = [run for run in runs if run.run_id in corrected]
    return {
        "runs": len(runs),
        "verified": passes.total(),
        "unchecked": len(runs) - len(checked),
        "unverified_rate": _rate(len(checked) - passes.total(), len(checked)),
        "laps_per_request": _mean(run.laps for run in checked),
        "pass_rate_by_lap": _by_iteration(passes, lengths),
        "stop_reasons": dict(Counter(run.stop_reason for run in runs).most_common()),
        "gain": {
            "pass_rate": _rate(passes.total() - passes[1], len(checked)),
            "checks": _mean(run.gain for run in checked),
            "score": _mean(run.score_gain for run in checked),
        },
        "latency": {"p50": _percentile(times, 0.5), "p95": _percentile(times, 0.95)},
        "cost_per_run": _mean(run.cost for run in runs),
        "runs_without_cost": sum(run.cost is None for run in runs),
        "corrections": len(wrong),
        "missed": sum(run.status == "verified" for run in wrong),
        "target": {
            "seconds": seconds,
            "share": share,
            "reached": in_time,
            "met": None if in_time is None else in_time >= share,
        },
    }


def warnings(graph: str, runs: Sequence[Tally], corrected: Collection[str]) -> list[str]:
    """About one graph's latest runs, which come oldest first."""
    recent = [run for run in runs if run.status != "unchecked" and run.laps][-RECENT_RUNS:]
    if len(recent) < ENOUGH_RUNS:
        return []
    return [f"{graph}: {text}" for text in (_lenient(recent, corrected), _unappeasable(recent)) if text]


def _lenient(runs: Sequence[Tally], corrected: Collection[str]) -> str | None:
    waved = sum(run.status == "verified" and not run.objections for run in runs)
    missed = sum(run.status == "verified" and run.run_id in corrected for run in runs)
    if waved < NEARLY_ALL * len(runs) or missed < CORRECTIONS_TO_WARN:
        return None
    return (
        f"the critic looks lenient. {waved} of the last {len(runs)} runs passed with no objection, "
        f"yet {missed} verified outputs were corrected. Add a check or a criterion for what it missed."
    )


def _unappeasable(runs: Sequence[Tally]) -> str | None:
    earlier, later = runs[: len(runs) // 2], runs[len(runs) // 2 :]
    before, after = fmean(run.laps for run in earlier), fmean(run.laps for run in later)
    # More iterations that the critic had no part in are the producer's doing.
    harsher = fmean(run.objections for run in later) > fmean(run.objections for run in earlier)
    refused = sum(run.status != "verified" and run.objections > 1 for run in later)
    if len(earlier) >= ENOUGH_RUNS and after - before >= CREEP and harsher:
        sign = f"Iterations a request rose from {before:.1f} to {after:.1f} over the last {len(runs)} runs."
    elif refused > len(later) / 2:
        sign = f"It refused draft after draft in {refused} of the last {len(later)} runs."
    else:
        return None
    return f"the critic looks unappeasable. {sign} Look for a criterion that is vague or cannot be met."


def _by_iteration(passes: Counter[int], lengths: Counter[int]) -> list[dict[str, Any]]:
    rows, reached, so_far = [], lengths.total(), 0
    for number in range(1, max(lengths, default=0) + 1):
        reached -= lengths[number - 1]
        so_far += passes[number]
        rates = {"rate": passes[number] / reached, "cumulative": so_far / lengths.total()}
        rows.append({"lap": number, "reached": reached, "passed": passes[number], **rates})
    return rows


def _rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _percentile(ordered: Sequence[float], share: float) -> float | None:
    """By nearest rank, so it is a time that some run took."""
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else None
