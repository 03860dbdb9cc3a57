"""Shows a person the faults that recur, and keeps what they decide about each."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from typing_extensions import TypedDict

from redraft.errors import InputError
from redraft.memory.lessons import OPEN, by_group, recurrence, worth_keeping
from redraft.memory.privacy import storable
from redraft.memory.record_store import RecordStore
from redraft.memory.records import INSTRUCTION_CHARS, INSTRUCTIONS, LESSONS, Audience, Instruction, Lesson
from redraft.memory.settings import Memory
from redraft.memory.words import clipped
from redraft.prompts import memory as prompts

MAX_PROMOTED = 20
EXAMPLES_SHOWN = 3


class Example(TypedDict):
    run_id: str
    task: str
    issue: str


class Group(TypedDict):
    """Lessons about one fault."""

    id: str
    graph: str
    status: Literal["proposed", "promoted", "retired"]
    to: Audience | None
    instruction: str
    count: int
    """The runs that had the fault."""
    fixed: int
    examples: list[Example]


def groups(record_store: RecordStore, memory: Memory, now: float) -> list[Group]:
    found, decided = (
        by_group(worth_keeping(record_store.read(LESSONS), memory, now).values()),
        record_store.read(INSTRUCTIONS),
    )
    return [_group(name, record_store.graph, found.get(name, []), decided.get(name)) for name in found | decided]


def promote(
    record_store: RecordStore, group: Group, to: Audience, text: str | None, memory: Memory, now: float
) -> Instruction:
    decided = record_store.read(INSTRUCTIONS)
    if sum(other["status"] == "promoted" for name, other in decided.items() if name != group["id"]) >= MAX_PROMOTED:
        raise InputError(
            f"The {record_store.graph} graph already has {MAX_PROMOTED} standing instructions. Retire one first."
        )
    run_ids = []
    if text is None and group["status"] == "promoted" and not (group["count"] and decided[group["id"]]["run_ids"]):
        text, run_ids = group["instruction"], decided[group["id"]]["run_ids"]
    elif text is None:
        if not (lessons := by_group(worth_keeping(record_store.read(LESSONS), memory, now).values()).get(group["id"])):
            raise InputError(f"The lessons behind {group['id']} are gone. Give the instruction's text.")
        text = _proposal(lessons, to)
        run_ids = sorted({lesson["run_id"] for lesson in lessons if _proposal([lesson], to) == text})
    if not 0 < len(text.strip()) <= INSTRUCTION_CHARS:
        raise InputError(f"The instruction has {len(text.strip())} characters. Give from 1 to {INSTRUCTION_CHARS}.")
    instruction: Instruction = {
        "version": 1,
        "at": now,
        "status": "promoted",
        "to": to,
        "text": storable(text.strip()),
        "run_ids": run_ids,
    }
    _keep(record_store, group["id"], instruction)
    return instruction


def retire(record_store: RecordStore, group: Group, now: float) -> None:
    _keep(
        record_store, group["id"], {"version": 1, "at": now, "status": "retired", "to": None, "text": "", "run_ids": []}
    )


def forget(record_store: RecordStore, run_ids: Collection[str]) -> None:
    """An instruction goes with the last run whose words it repeats. One in a person's own words stays."""
    for name, instruction in record_store.read(INSTRUCTIONS).items():
        left = [run_id for run_id in instruction["run_ids"] if run_id not in run_ids]
        if left and left != instruction["run_ids"]:
            _keep(record_store, name, {**instruction, "run_ids": left})
        elif instruction["run_ids"] and not left:
            record_store.delete(INSTRUCTIONS, [name])


def _keep(record_store: RecordStore, name: str, instruction: Instruction) -> None:
    replace(record_store, ttl=None).put(INSTRUCTIONS, {name: instruction})


def _group(name: str, graph: str, lessons: list[Lesson], decision: Instruction | None) -> Group:
    distinct = {lesson["issue"]: lesson for lesson in reversed(lessons)}
    examples = sorted(distinct.values(), key=lambda lesson: -lesson["at"])[:EXAMPLES_SHOWN]
    return {
        "id": name,
        "graph": graph,
        "status": decision["status"] if decision else "proposed",
        "to": decision["to"] if decision else None,
        "instruction": decision["text"] if decision else _proposal(lessons, "producer"),
        "count": recurrence(lessons),
        "fixed": recurrence(lesson for lesson in lessons if lesson["quality"] > OPEN),
        "examples": [{"run_id": e["run_id"], "task": e["task"], "issue": e["issue"]} for e in examples],
    }


def _proposal(lessons: list[Lesson], to: Audience) -> str:
    """In the commonest wording. Lessons come strongest first, which settles a tie."""
    [((issue, fix), _)] = Counter((lesson["issue"], lesson["fix"]) for lesson in lessons).most_common(1)
    return clipped(prompts.instruction(issue, fix) if to == "producer" else prompts.criterion(issue), INSTRUCTION_CHARS)
