"""The index of runs. A run adds a record of its own, and these are rolled up into pages that are quick to read.

A store has no locks, so no writer ever adds to a shared record. A page is written whole before its tallies are
deleted. A kill or a rival in between leaves a run in two places, which readers count once, and never in none.
"""

import uuid
from collections.abc import Iterable, Sequence, Set
from operator import attrgetter, itemgetter
from typing import NamedTuple, cast

from redraft.memory.record_store import RecordStore
from redraft.memory.records import PAGES, TALLIES, Tallies
from redraft.state.report import CRITIC, Iteration, Report

PAGE_RUNS = 250


class Tally(NamedTuple):
    run_id: str
    at: float
    status: str
    stop_reason: str
    laps: int
    passed_at: int | None
    objections: int
    """The iterations that the critic failed."""
    gain: float | None
    """From the first draft to the returned one, in the share of checks that were satisfied."""
    score_gain: float | None
    seconds: float
    cost: float | None


def tally_of(report: Report, now: float) -> Tally:
    iterations, number = report["iterations"], report["best_iteration"]
    gain = score_gain = None
    if number:
        first, best = iterations[0], iterations[number - 1]
        gain = round(_share(best) - _share(first), 4)
        if first["score"] is not None and best["score"] is not None:
            score_gain = round(best["score"] - first["score"], 4)
    outcomes = [(check["name"], check["outcome"]) for past in iterations for check in past["checks"]]
    return Tally(
        run_id=report["run_id"],
        at=now,
        status=report["status"],
        stop_reason=report["stop_reason"],
        laps=len(iterations),
        passed_at=number if report["status"] == "verified" else None,
        objections=outcomes.count((CRITIC, "failed")),
        gain=gain,
        score_gain=score_gain,
        seconds=round(report["usage"]["seconds"], 3),
        cost=report["usage"]["cost"],
    )


def packed(runs: Sequence[Tally]) -> Tallies:
    columns = zip(Tally._fields, map(list, zip(*runs, strict=True)), strict=True)
    return cast(Tallies, {"version": 1, **dict(columns)})


def roll_up(record_store: RecordStore) -> None:
    if not record_store.holds(TALLIES, PAGE_RUNS):
        return
    loose = record_store.read(TALLIES)
    if len(runs := _unpacked(loose.values())) >= PAGE_RUNS:
        record_store.put(PAGES, {str(uuid.uuid4()): packed(runs)})
        record_store.delete(TALLIES, loose)


def read(record_store: RecordStore) -> list[Tally]:
    """Oldest first. Of a run that ended twice, as a forked one does, the later ending counts."""
    # In this order, so that a tally which is rolled up meanwhile is met twice instead of missed.
    runs = _unpacked([*record_store.read(TALLIES).values(), *record_store.read(PAGES).values()])
    runs.sort(key=attrgetter("at"))
    return list({tally.run_id: tally for tally in runs}.values())


def remove(record_store: RecordStore, run_ids: Set[str]) -> None:
    for kind in (TALLIES, PAGES):
        for key, record in record_store.read(kind).items():
            if run_ids.isdisjoint(record["run_id"]):
                continue
            if left := [tally for tally in _unpacked([record]) if tally.run_id not in run_ids]:
                record_store.put(kind, {key: packed(left)})
            else:
                record_store.delete(kind, [key])


def _unpacked(records: Iterable[Tallies]) -> list[Tally]:
    columns = itemgetter(*Tally._fields)
    return [Tally._make(row) for record in records for row in zip(*columns(record), strict=False)]


def _share(iteration: Iteration) -> float:
    """How much of its checks a draft satisfied."""
    shares = [min(1.0, max(0.0, check["share"])) for check in iteration["checks"]]
    return sum(shares) / len(shares) if shares else 0.0
