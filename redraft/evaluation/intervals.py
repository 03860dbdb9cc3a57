"""Estimates with 95% intervals, by methods that hold up on a few dozen cases."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist, fmean, stdev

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
    centre = (count + Z**2 / 2) / (of + Z**2)
    margin = Z * math.sqrt(count * (of - count) / of + Z**2 / 4) / (of + Z**2)
    low, high = centre - margin if count else 0.0, centre + margin if count < of else 1.0
    return {"value": count / of, "low": low, "high": high, "count": count, "of": of}


def gain(before: Sequence[bool], after: Sequence[bool]) -> Gain:
    """The change in accuracy on the same cases: Bonett and Price's interval, and McNemar's exact test."""
    pairs = list(zip(before, after, strict=True))
    wins, losses, size = pairs.count((False, True)), pairs.count((True, False)), len(pairs) + 2
    centre = (wins - losses) / size
    margin = Z * math.sqrt(((wins + losses + 2) / size - centre**2) / size)
    tail = sum(math.comb(wins + losses, fewer) for fewer in range(min(wins, losses) + 1))
    p_value = min(1.0, 2 * tail / (1 << (wins + losses)))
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
    value, margin = fmean(values), _critical_t(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return {"value": value, "low": value - margin, "high": value + margin}


@cache
def _critical_t(freedom: int) -> float:
    low, high = Z, 13.0
    while high - low > 1e-7:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_within(middle, freedom) < 1 - ALPHA else (low, middle)
    return high


def _t_within(t: float, freedom: int) -> float:
    """P(|T| < t). For whole degrees of freedom it is a finite series."""
    angle, odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    total, term = 0.0, math.cos(angle) if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total
