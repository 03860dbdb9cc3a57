"""The index of runs. A run adds a record of its own, and these are rolled up into pages that are quick to read.

A store has no locks, so no writer ever adds to a shared record. A page is written whole before its tallies are
deleted. A kill or a rival in between leaves a run in two places, which readers count once, and never in none.
"""

import uuid
from collections.abc import Collection

from redraft.memory.records import PAGES, TALLIES, Tallies, Tally
from redraft.memory.shelf import Shelf
from redraft.state.report import CRITIC, Iteration, Report

PAGE_RUNS = 250


def tally_of(report: Report, now: float) -> Tally:
    iterations, lap = report["iterations"], report["best_iteration"]
    gain = score_gain = None
    if lap:
        first, best = iterations[0], iterations[lap - 1]
        gain = round(_share(best) - _share(first), 4)
        if first["score"] is not None and best["score"] is not None:
            score_gain = round(best["score"] - first["score"], 4)
    outcomes = [(check["name"], check["outcome"]) for past in iterations for check in past["checks"]]
    return {
        "run_id": report["run_id"],
        "at": now,
        "status": report["status"],
        "stop_reason": report["stop_reason"],
        "laps": len(iterations),
        "passed_at": lap if report["status"] == "verified" else None,
        "objections": outcomes.count((CRITIC, "failed")),
        "gain": gain,
        "score_gain": score_gain,
        "seconds": round(report["usage"]["seconds"], 3),
        "cost": report["usage"]["cost"],
    }


def add(shelf: Shelf, tally: Tally) -> None:
    shelf.put(TALLIES, {tally["run_id"]: Tallies(version=1, runs=[tally])})


def roll_up(shelf: Shelf) -> None:
    if not shelf.holds(TALLIES, PAGE_RUNS):
        return
    loose = shelf.read(TALLIES)
    if len(loose) >= PAGE_RUNS:
        runs = [tally for record in loose.values() for tally in record["runs"]]
        shelf.put(PAGES, {str(uuid.uuid4()): Tallies(version=1, runs=runs)})
        shelf.delete(TALLIES, loose)


def read(shelf: Shelf) -> list[Tally]:
    """Oldest first. Of a run that ended twice, as a forked one does, the later ending counts."""
    # In this order, so that a tally which is rolled up meanwhile is met twice instead of missed.
    records = [*shelf.read(TALLIES).values(), *shelf.read(PAGES).values()]
    tallies = sorted((tally for record in records for tally in record["runs"]), key=lambda tally: -tally["at"])
    latest: dict[str, Tally] = {}
    for tally in tallies:
        latest.setdefault(tally["run_id"], tally)
    return list(reversed(latest.values()))


def remove(shelf: Shelf, run_ids: Collection[str]) -> None:
    for kind in (TALLIES, PAGES):
        emptied = []
        for key, record in shelf.read(kind).items():
            runs = [tally for tally in record["runs"] if tally["run_id"] not in run_ids]
            if not runs:
                emptied.append(key)
            elif len(runs) < len(record["runs"]):
                shelf.put(kind, {key: Tallies(version=1, runs=runs)})
        shelf.delete(kind, emptied)


def _share(iteration: Iteration) -> float:
    """How much of its checks a draft satisfied."""
    shares = [min(1.0, max(0.0, check["share"])) for check in iteration["checks"]]
    return sum(shares) / len(shares) if shares else 0.0
