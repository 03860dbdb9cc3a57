"""The geometry of the charts. Each plots a share, from 0 to 1, and the template draws it as SVG."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean
from typing import Any, NamedTuple

from redraft.state.report import Report

WIDTH, HEIGHT = 480, 250
LEFT, RIGHT, TOP, BOTTOM = 44, 466, 14, 206
INSET = 22
MOST_TICKS = 12


class Point(NamedTuple):
    x: float
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    axis: str
    series: Mapping[str, Sequence[Point]]
    ticks: Sequence[float]
    start: float
    end: float

    width, height, left, right, bottom = WIDTH, HEIGHT, LEFT, RIGHT, BOTTOM

    def x(self, value: float) -> float:
        along = (value - self.start) / (self.end - self.start) if self.end > self.start else 0.5
        return round(LEFT + INSET + along * (RIGHT - LEFT - 2 * INSET), 1)

    def radius(self, name: str, point: Point) -> float:
        """Earlier series are drawn on top, so a point that they would hide shows as a ring around them."""
        above = takewhile(lambda other: other != name, self.series)
        place = (self.x(point.x), self.y(point.value))
        covers = sum(any(math.dist(place, (self.x(p.x), self.y(p.value))) < 4 for p in self.series[n]) for n in above)
        return 5 + 3 * covers

    def y(self, share: float) -> float:
        return round(BOTTOM - min(1.0, max(0.0, share)) * (BOTTOM - TOP), 1)


def checks_by_iteration(report: Report) -> Chart:
    iterations = [iteration for iteration in report["iterations"] if iteration["checks"]]
    series = {
        "share of the checks met": [
            Point(n, fmean(c["share"] for c in iteration["checks"])) for n, iteration in enumerate(iterations, 1)
        ],
        "critic's score": [
            Point(n, iteration["score"]) for n, iteration in enumerate(iterations, 1) if iteration["score"] is not None
        ],
    }
    return _in_steps("Quality by iteration", "iteration", series)


def accuracy_by_iteration(result: Mapping[str, Any]) -> Chart:
    iterations, cases = result["by_lap"], result["cases"]
    series = {
        "right": [_estimate(iteration["lap"], iteration["accuracy"]) for iteration in iterations],
        "verified": [Point(iteration["lap"], iteration["verified"] / cases) for iteration in iterations],
        "falsely verified": [Point(iteration["lap"], iteration["false_verified"] / cases) for iteration in iterations],
    }
    return _in_steps("Quality by iteration", "iteration", series)


def accuracy_by_tokens(result: Mapping[str, Any]) -> Chart:
    series = {
        "the loop, by iteration": [
            _estimate(iteration["tokens"], iteration["accuracy"]) for iteration in result["by_lap"]
        ]
    }
    for name, rival in result["strategies"].items():
        series[name] = [_estimate(rival["per_case"]["tokens"]["value"], rival["final_accuracy"])]
    most = max(1.0, *(point.x for points in series.values() for point in points))
    step = _round_step(most / 5)
    ticks = [step * index for index in range(math.ceil(most / step) + 1)]
    return Chart("Accuracy against tokens", "tokens a case", series, ticks, 0, ticks[-1])


def calibrations(history: Sequence[Mapping[str, Any]]) -> Chart:
    series = {
        name: [_estimate(number, past[key]) for number, past in enumerate(history, 1) if past[key]]
        for name, key in (("bad drafts caught", "catch_rate"), ("good drafts refused", "false_alarm_rate"))
    }
    return _in_steps("Over time", "calibration", series)


def passes_by_iteration(iterations: Iterable[Mapping[str, Any]]) -> Chart:
    series: dict[str, list[Point]] = {"of all runs, by then": [], "of those that reached the iteration": []}
    for iteration in iterations:
        for points, key in zip(series.values(), ("cumulative", "rate"), strict=True):
            points.append(Point(iteration["lap"], iteration[key]))
    return _in_steps("Verified by iteration", "iteration", series)


def _in_steps(title: str, axis: str, series: Mapping[str, Sequence[Point]]) -> Chart:
    last = int(max((point.x for points in series.values() for point in points), default=1))
    ticks = range(1, last + 1, math.ceil(last / MOST_TICKS))
    return Chart(title, axis, {name: points for name, points in series.items() if points}, ticks, 1, last)


def _estimate(x: float, rate: Mapping[str, Any]) -> Point:
    return Point(x, rate["value"], rate["low"], rate["high"])


def _round_step(least: float) -> int:
    power = 10 ** max(0, math.floor(math.log10(least)))
    return int(next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least))
