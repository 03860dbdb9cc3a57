"""Defects that were caught or missed: a person's corrections, and both sorts as evaluation cases."""

from collections.abc import Iterator
from typing import Any

from redraft.errors import InputError
from redraft.memory import lessons
from redraft.memory.privacy import storable
from redraft.memory.record_store import RecordStore
from redraft.memory.records import CORRECTIONS, LESSONS, Correction, Episode, Lesson, StoredFinding, StoredIteration
from redraft.memory.settings import Memory
from redraft.memory.words import clipped
from redraft.prompts import memory as prompts

CORRECTION = "correction"
"""The kind of a defect that a person found, and the check that its lesson is filed under."""


def correct(
    record_store: RecordStore, episode: Episode, gold: str | None, reason: str, memory: Memory, now: float
) -> None:
    """A second correction of a run replaces the first."""
    run_id, report = episode["run_id"], episode["report"]
    if not report["output"]:
        raise InputError(f"Run {run_id} gave no output, so there is nothing to correct.")
    if gold is not None and gold.strip() in ("", report["output"].strip()):
        raise InputError("The right output is empty or the same as the run's. Give what it should have been.")
    correction: Correction = storable({"version": 1, "at": now, "reason": reason.strip(), "gold": gold})
    record_store.put(CORRECTIONS, {run_id: correction})

    own = {key: lesson for key, lesson in record_store.read(LESSONS).items() if lesson["run_id"] == run_id}
    record_store.delete(LESSONS, [key for key, lesson in own.items() if lesson["check"] == CORRECTION])
    # Fixes that led to a wrong output are no longer known to work.
    doubted: dict[str, Lesson] = {
        key: {**lesson, "quality": lessons.OPEN}
        for key, lesson in own.items()
        if lesson["check"] != CORRECTION and lesson["quality"] == lessons.PROVEN
    }
    record_store.put(LESSONS, doubted)
    if correction["reason"] or correction["gold"]:
        lessons.add(record_store, [_lesson(episode, correction)], memory, now)


def cases(episode: Episode, correction: Correction | None, *, caught: bool) -> Iterator[dict[str, Any]]:
    """Each bad draft of a run, then a good one to set against them, where one is known."""
    report, gold = episode["report"], correction["gold"] if correction else None
    bad = {past["draft"]: fault["kind"] or fault["check"] for past in report["iterations"] if (fault := _fault(past))}
    bad = {draft: kind for draft, kind in bad.items() if caught and draft.strip() != (gold or "").strip()}
    if correction:
        bad[report["output"]] = CORRECTION
    good = gold if correction else report["output"] if report["status"] == "verified" else None
    row = {**episode["inputs"], "graph": episode["graph"], "run_id": episode["run_id"]}
    row |= {"gold": gold} if gold else {}
    # A check that changes its mind about one text shows no defect.
    bad.pop(good or "", None)
    for draft, kind in bad.items():
        yield {**row, "draft": draft, "label": "bad", "kind": kind}
    if bad and good:
        yield {**row, "draft": good, "label": "good", "kind": ""}


def _fault(iteration: StoredIteration) -> StoredFinding | None:
    """A check that crashed, or a reply that was cut off, says nothing of the draft's work."""
    blocking = (finding for finding in iteration["findings"] if finding["severity"] == "blocking")
    return next((finding for finding in blocking if finding["kind"] not in lessons.NOT_DEFECTS), None)


def _lesson(episode: Episode, correction: Correction) -> Lesson:
    reason, gold = correction["reason"], correction["gold"]
    return {
        "version": 1,
        "run_id": episode["run_id"],
        "at": correction["at"],
        "group": "",
        "check": CORRECTION,
        "kind": "",
        "task": episode["summary"],
        "issue": clipped(reason or prompts.wrong_output(episode["summary"]), lessons.TEXT_CHARS),
        "fix": clipped(prompts.right_output(gold), lessons.TEXT_CHARS) if gold else "",
        "quality": lessons.PROVEN,
    }
