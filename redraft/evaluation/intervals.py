"""Estimates with 95% intervals, by methods that hold up on a few dozen cases."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean

from typing_extensions import TypedDict

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


class Estimate(TypedDict):
    value: float
    low: float
    high: float


class Rate(Estimate):
    count: int
    of: int


class Gain(Estimate):
    wins: int
    losses: int
    p_value: float
    within_noise: bool


def rate(count: int, of: int) -> Rate | None:
    """Wilson's score interval."""
    if not of:
        return None
    from scipy import stats  # It takes a second to import, and the command line needs only the types here.

    low, high = stats.binomtest(count, of).proportion_ci(1 - ALPHA, method="wilson")
    return {"value": count / of, "low": float(low), "high": float(high), "count": count, "of": of}


def gain(before: Sequence[bool], after: Sequence[bool]) -> Gain:
    """The change in accuracy on the same cases: Bonett and Price's interval, and McNemar's exact test."""
    from scipy import stats

    pairs = list(zip(before, after, strict=True))
    wins, losses, size = pairs.count((False, True)), pairs.count((True, False)), len(pairs) + 2
    centre = (wins - losses) / size
    margin = Z * math.sqrt(((wins + losses + 2) / size - centre**2) / size)
    p_value = float(stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0
    return {
        "value": (wins - losses) / len(pairs),
        "low": max(-1.0, centre - margin),
        "high": min(1.0, centre + margin),
        "wins": wins,
        "losses": losses,
        "p_value": p_value,
        # The interval alone would take four flips out of four for proof.
        "within_noise": p_value >= ALPHA or abs(centre) <= margin,
    }


def difference(first: Rate, second: Rate) -> Estimate:
    """Between rates on different cases, by Newcombe's hybrid score interval."""
    value = first["value"] - second["value"]
    below = math.hypot(first["value"] - first["low"], second["high"] - second["value"])
    above = math.hypot(first["high"] - first["value"], second["value"] - second["low"])
    return {"value": value, "low": value - below, "high": value + above}


def mean(values: Sequence[float]) -> Estimate | None:
    """Student's t interval. One value has none."""
    if len(values) < 2:
        return None
    from scipy import stats

    value, margin = fmean(values), float(stats.t.ppf(1 - ALPHA / 2, len(values) - 1) * stats.sem(values))
    return {"value": value, "low": value - margin, "high": value + margin}
