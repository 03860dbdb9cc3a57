"""Draws lessons from a run's findings, files each with its like, and prunes them."""

import hashlib
from collections.abc import Iterable, Mapping

from redraft.decisions.ranking import is_verified
from redraft.decisions.stalls import identity, resolved
from redraft.memory.privacy import WITHHELD
from redraft.memory.record_store import RecordStore
from redraft.memory.records import LESSONS, Lesson
from redraft.memory.settings import DAY, Memory
from redraft.memory.words import clipped, overlap, words
from redraft.state.report import CRITIC, FindingRecord, Iteration, Report

TEXT_CHARS = 240
LESSONS_A_RUN = 5
ALIKE = 0.7

# A lesson's quality: how much is known about its fix.
PROVEN = 1.0
"""A later draft was verified, or a person corrected the output."""
RESOLVED = 0.7
"""A later draft passed that check, though not all the others."""
OPEN = 0.4
ADVISORY = 0.2

NOT_DEFECTS = {"error", "incomplete", "no_tests", "not_checked", "unconfirmed"}
_TEACH_NOTHING = NOT_DEFECTS | {"target_score", "hidden_tests"}


def drawn_from(report: Report, task: str, now: float) -> list[Lesson]:
    iterations = report["iterations"]
    found: dict[tuple[str, str], Lesson] = {}
    for index, iteration in enumerate(iterations):
        for finding in filter(_teaches, iteration["findings"]):
            fix = finding["fix"] or (iteration["alternative"] if finding["check"] == CRITIC else "")
            found.setdefault(
                identity(finding),
                {
                    "version": 1,
                    "run_id": report["run_id"],
                    "at": now,
                    "group": _known_group(report["graph"], finding, iteration),
                    "check": finding["check"],
                    "kind": finding["kind"],
                    "task": task,
                    "issue": clipped(finding["issue"], TEXT_CHARS),
                    "fix": "" if WITHHELD in fix else clipped(fix, TEXT_CHARS),
                    "quality": _quality(finding, iteration, iterations[index + 1 :]),
                },
            )
    return sorted(found.values(), key=lambda lesson: -lesson["quality"])[:LESSONS_A_RUN]


def add(record_store: RecordStore, new: list[Lesson], memory: Memory, now: float) -> None:
    """File the lessons of one run, and prune."""
    stored = record_store.read(LESSONS)
    filed: dict[str, Lesson] = {}
    for lesson in new:
        group = lesson["group"] or _group_by_wording(record_store.graph, lesson, [*stored.values(), *filed.values()])
        filed[f"{lesson['run_id']}:{_short_hash(lesson['check'], lesson['issue'])}"] = {**lesson, "group": group}
    kept = worth_keeping(stored | filed, memory, now)
    record_store.put(LESSONS, {key: lesson for key, lesson in filed.items() if key in kept})
    record_store.delete(LESSONS, stored.keys() - kept.keys())


def worth_keeping(lessons: Mapping[str, Lesson], memory: Memory, now: float) -> dict[str, Lesson]:
    oldest = now - memory.max_age_days * DAY
    fit = [key for key, lesson in lessons.items() if lesson["at"] >= oldest and lesson["quality"] >= memory.min_quality]
    fit.sort(key=lambda key: (-strength(lessons[key], memory, now), key))
    return {key: lessons[key] for key in fit[: memory.max_lessons]}


def strength(lesson: Lesson, memory: Memory, now: float) -> float:
    """Its quality, halved for each half-life of its age."""
    return float(lesson["quality"] * 0.5 ** (max(0.0, now - lesson["at"]) / DAY / memory.half_life_days))


def by_group(lessons: Iterable[Lesson]) -> dict[str, list[Lesson]]:
    groups: dict[str, list[Lesson]] = {}
    for lesson in lessons:
        groups.setdefault(lesson["group"], []).append(lesson)
    return groups


def recurrence(lessons: Iterable[Lesson]) -> int:
    return len({lesson["run_id"] for lesson in lessons})


def _teaches(finding: FindingRecord) -> bool:
    return not (finding["waived"] or finding["kind"] in _TEACH_NOTHING or WITHHELD in finding["issue"])


def _quality(finding: FindingRecord, iteration: Iteration, later: list[Iteration]) -> float:
    if finding["severity"] != "blocking":
        return ADVISORY
    if any(map(is_verified, later)):
        return PROVEN
    # A check that still fails may only have reworded its finding: "120 words", then "110 words".
    passed = any(c["name"] == finding["check"] and c["outcome"] == "passed" for past in later for c in past["checks"])
    named = bool(finding["subject"]) and any(finding in resolved(iteration, past) for past in later)
    return RESOLVED if passed or named else OPEN


def _known_group(graph: str, finding: FindingRecord, iteration: Iteration) -> str:
    """Failures of one of the user's criteria belong together, as do findings of a kind that has a remedy."""
    if finding["check"] != CRITIC:
        return _short_hash(graph, finding["check"], finding["kind"]) if finding["kind"] and finding["fix"] else ""
    own = {ruling["id"]: ruling["criterion"] for ruling in iteration["rulings"] if ruling["id"].startswith("criterion")}
    return _short_hash(graph, CRITIC, own[finding["subject"]]) if finding["subject"] in own else ""


def _group_by_wording(graph: str, lesson: Lesson, others: list[Lesson]) -> str:
    own = words(lesson["issue"])
    peers = {o["issue"]: o["group"] for o in others if (o["check"], o["kind"]) == (lesson["check"], lesson["kind"])}
    likeness, group = max(((overlap(own, words(issue)), group) for issue, group in peers.items()), default=(0.0, ""))
    return group if likeness >= ALIKE else _short_hash(graph, lesson["check"], *sorted(own or [lesson["issue"]]))


def _short_hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:10]
