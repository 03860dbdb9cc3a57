"""An evaluation's figures, from its trials."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, Literal

from redraft.evaluation.intervals import gain, mean, rate
from redraft.evaluation.trials import Trial

COSTS: tuple[Literal["tokens", "cost", "seconds"], ...] = ("tokens", "cost", "seconds")


def summary(trials: Sequence[Trial]) -> dict[str, Any]:
    first, final = [t["first_correct"] for t in trials], [t["final_correct"] for t in trials]
    verified = [trial for trial in trials if trial["verified"]]
    false_verified = sum(not trial["final_correct"] for trial in verified)
    change, times = gain(first, final), sorted(trial["seconds"] for trial in trials)
    return {
        "cases": len(trials),
        "first_correct": sum(first),
        "final_correct": sum(final),
        "verified": len(verified),
        "false_verified": false_verified,
        "wrong_to_right": change["wins"],
        "right_to_wrong": change["losses"],
        "first_accuracy": rate(sum(first), len(trials)),
        "final_accuracy": rate(sum(final), len(trials)),
        "false_verified_rate": rate(false_verified, len(verified)),
        "gain": change,
        "by_lap": _by_iteration(trials),
        "per_case": {name: _average([trial[name] for trial in trials]) for name in COSTS},
        "latency": {f"p{share}": times[math.ceil(share * len(times) / 100) - 1] for share in (50, 95)},
        "stop_reasons": dict(Counter(trial["stop_reason"] for trial in trials).most_common()),
    }


def lead(loop: Sequence[Trial], rival: Sequence[Trial]) -> dict[str, Any]:
    """The loop's figures less a rival's, case by case."""
    accuracy = gain([trial["final_correct"] for trial in rival], [trial["final_correct"] for trial in loop])
    pairs = list(zip(loop, rival, strict=True))
    costs: dict[str, Any] = {
        name: _average([_less(ours[name], theirs[name]) for ours, theirs in pairs]) for name in COSTS
    }
    return {"accuracy": accuracy, **costs}


def recommended_cap(by_iteration: Sequence[dict[str, Any]]) -> int:
    """The fewest iterations that reach the best accuracy seen."""
    return int(max(by_iteration, key=lambda each: each["accuracy"]["count"])["lap"])


def _by_iteration(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """A run that has ended keeps its result, so every iteration is of all the cases."""
    rows = []
    for number in range(1, max(len(trial["laps"]) for trial in trials) + 1):
        standings = [trial["laps"][:number][-1] for trial in trials]
        rows.append(
            {
                "lap": number,
                "running": sum(len(trial["laps"]) >= number for trial in trials),
                "accuracy": rate(sum(each["correct"] for each in standings), len(standings)),
                "verified": sum(each["verified"] for each in standings),
                "false_verified": sum(each["verified"] and not each["correct"] for each in standings),
                "tokens": fmean(each["tokens"] for each in standings),
            }
        )
    return rows


def _average(values: Sequence[float | None]) -> dict[str, Any] | None:
    """Unknown if any value is, as a cost may be."""
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return None
    estimate = mean(known)
    return dict(estimate) if estimate else {"value": known[0], "low": None, "high": None}


def _less(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else one - other
