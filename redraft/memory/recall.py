"""Chooses what a new run is told of earlier ones."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from redraft.memory.instructions import MAX_PROMOTED
from redraft.memory.lessons import OPEN, TEXT_CHARS, by_group, recurrence, strength, worth_keeping
from redraft.memory.privacy import HiddenTests
from redraft.memory.record_store import RecordStore
from redraft.memory.records import INSTRUCTIONS, LESSONS, Lesson
from redraft.memory.settings import Memory
from redraft.memory.words import clipped, overlap, words
from redraft.prompts import memory as prompts

LESSONS_SHOWN = 5
TASK_CHARS = 2000
UNRELATED = 0.2
"""What a lesson from an unrelated task is worth, since a convention holds across tasks."""
BYTES_A_TOKEN = 3
"""Fewer than usual, because the cap has to hold without the model's tokenizer."""


@dataclass(frozen=True)
class Recalled:
    lessons: str
    brief: list[str]
    rubric: list[str]


def recall(
    record_store: RecordStore, inputs: Mapping[str, Any], memory: Memory, now: float, *, lessons: bool
) -> Recalled:
    decided = record_store.read(INSTRUCTIONS)
    if not decided and not lessons:
        return Recalled("", [], [])
    # A test that an earlier run was shown may be one that this run must not see.
    hidden = HiddenTests(inputs)
    promoted = [i for i in decided.values() if i["status"] == "promoted" and i["text"].strip()]
    standing = sorted((i for i in promoted if not hidden.quoted_in(i["text"])), key=lambda i: i["at"])[:MAX_PROMOTED]
    kept = worth_keeping(record_store.read(LESSONS), memory, now).values() if lessons else ()
    best = ranked((lesson for lesson in kept if lesson["group"] not in decided), inputs["task"], memory, now)
    return Recalled(
        _within((line for line in map(_line, best) if not hidden.quoted_in(line)), memory.max_tokens),
        [instruction["text"] for instruction in standing if instruction["to"] == "producer"],
        [instruction["text"] for instruction in standing if instruction["to"] == "critic"],
    )


def ranked(lessons: Iterable[Lesson], task: str, memory: Memory, now: float) -> list[Lesson]:
    """By relevance, recurrence, recency and quality. Each further wording of one fault counts a third as much."""
    wanted = words(task[:TASK_CHARS])

    def worth(lesson: Lesson) -> float:
        relevance = overlap(wanted, words(lesson["task"][:TASK_CHARS]))
        return strength(lesson, memory, now) * (UNRELATED + relevance)

    scored = []
    for group in by_group(lessons).values():
        weight, seen = 1 + math.log(recurrence(group)) / 2, set[frozenset[str]]()
        for value, lesson in sorted(((worth(lesson), lesson) for lesson in group), key=lambda pair: -pair[0]):
            if (wording := words(lesson["issue"][:TEXT_CHARS])) not in seen:
                scored.append((value * weight * 3.0 ** -len(seen), lesson))
                seen.add(wording)
            if len(seen) == LESSONS_SHOWN:
                break
    return [lesson for _, lesson in sorted(scored, key=lambda pair: -pair[0])]


def _line(lesson: Lesson) -> str:
    issue, fix = clipped(lesson["issue"], TEXT_CHARS), clipped(lesson["fix"], TEXT_CHARS)
    return prompts.lesson(issue, fix, worked=lesson["quality"] > OPEN)


def _within(lines: Iterable[str], tokens: int) -> str:
    chosen: list[str] = []
    for line in lines:
        if line not in chosen and len(prompts.lessons([*chosen, line]).encode()) <= tokens * BYTES_A_TOKEN:
            chosen.append(line)
        if len(chosen) == LESSONS_SHOWN:
            break
    return prompts.lessons(chosen)
