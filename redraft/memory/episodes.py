"""Records a finished run."""

from collections.abc import Mapping
from typing import Any, cast

from redraft.memory import lessons, tallies
from redraft.memory.privacy import kept_inputs, kept_report
from redraft.memory.record_store import RecordStore
from redraft.memory.records import EPISODES, TALLIES, Episode, StoredReport
from redraft.memory.settings import Memory
from redraft.memory.words import clipped
from redraft.state.report import Report, blockers

SUMMARY_CHARS = 200
WEAKNESSES_KEPT = 10


def record(record_store: RecordStore, report: Report, inputs: Mapping[str, Any], memory: Memory, now: float) -> None:
    """Every key comes from the run's id, so a replay writes over itself and no two runs write to one record."""
    report = kept_report(report, inputs, keep_data=memory.keep_data)
    episode = episode_of(report, inputs, memory, now)
    write(record_store, episode, tallies.tally_of(report, now))
    lessons.add(record_store, lessons.drawn_from(report, episode["summary"], now), memory, now)
    tallies.roll_up(record_store)


def write(record_store: RecordStore, episode: Episode, tally: tallies.Tally) -> None:
    """One batch is one statement in SQLite and PostgreSQL, so a kill leaves both records or neither."""
    run_id, tallied = episode["run_id"], tallies.packed([tally])
    record_store.batch([record_store.put_op(TALLIES, run_id, tallied), record_store.put_op(EPISODES, run_id, episode)])


def episode_of(report: Report, inputs: Mapping[str, Any], memory: Memory, now: float) -> Episode:
    iterations, kept = report["iterations"], kept_inputs(inputs, keep_data=memory.keep_data)
    best = iterations[report["best_iteration"] - 1] if report["best_iteration"] else None
    issues = (clipped(f["issue"], lessons.TEXT_CHARS) for past in iterations for f in blockers(past["findings"]))
    return {
        "version": 1,
        "run_id": report["run_id"],
        "graph": report["graph"],
        "at": now,
        "summary": clipped(report["task"], SUMMARY_CHARS),
        "score": best["score"] if best else None,
        "strengths": best["strengths"] if best else "",
        "weaknesses": list(dict.fromkeys(issues))[:WEAKNESSES_KEPT],
        "better_approach": next((past["alternative"] for past in reversed(iterations) if past["alternative"]), ""),
        "inputs": kept,
        "withheld": sorted(name for name in inputs.keys() - kept.keys() if inputs[name]),
        "report": cast(StoredReport, report),
    }
