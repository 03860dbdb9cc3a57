"""Reads and tends what a store holds of one user's runs."""

import heapq
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from langgraph.store.base import BaseStore
from pydantic import Field

from redraft.errors import InputError
from redraft.memory import defects, health, instructions, records, tallies
from redraft.memory.instructions import Group
from redraft.memory.record_store import BATCH, ROOT, RecordStore, label, names_under
from redraft.memory.records import CORRECTIONS, EPISODES, LESSONS, Audience, Episode
from redraft.memory.settings import DAY, Memory
from redraft.memory.stores import record_store_in
from redraft.memory.tallies import Tally
from redraft.state.validation import validated

T = TypeVar("T")
Positive: Any = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Share: Any = Annotated[float, Field(ge=0, le=1)]
Count: Any = Annotated[int, Field(ge=1)]


class Journal:
    """The runs, lessons and corrections of `memory.user`. An id may be given by its first characters.

    Its methods block, so call them through `asyncio.to_thread` from async code.
    """

    def __init__(self, store: BaseStore, memory: Memory | None = None) -> None:
        self._store = store
        self._memory = memory or Memory()

    def runs(self, *, graph: str | None = None, limit: int = 20) -> list[Episode]:
        """The latest runs, newest first.

        Args:
            graph: Only this graph's. By default, those of every graph.
            limit: The most to return.
        """
        limit, found = validated(Count, limit, "limit"), list[Episode]()
        for record_store in self._record_stores(graph):
            found += record_store.get(
                EPISODES, (tally.run_id for tally in tallies.read(record_store)[-limit:])
            ).values()
        return heapq.nlargest(limit, found, key=lambda episode: episode["at"])

    def run(self, run_id: str) -> Episode:
        """The stored run that has this id."""
        return self._episode(run_id)[1]

    def forget(self, run_id: str) -> str:
        """Delete a run with its lessons and its correction, and return its whole id."""
        record_store, run_id = self._locate(run_id)
        _forget(record_store, {run_id})
        instructions.forget(record_store, {run_id})
        return run_id

    def clear(self, *, graph: str | None = None, older_than_days: float | None = None) -> int:
        """Deletes many runs, and returns how many. Standing instructions go too, unless it deletes by age.

        Args:
            graph: Only this graph's. By default, those of every graph.
            older_than_days: Only runs that are older than this.
        """
        before = None if older_than_days is None else _days_ago(older_than_days, "older_than_days")
        count = 0
        for record_store in self._record_stores(graph):
            run_ids = {tally.run_id for tally in tallies.read(record_store) if before is None or tally.at < before}
            _forget(record_store, run_ids)
            count += len(run_ids)
            for kind in records.KINDS if before is None else ():
                record_store.delete(kind, record_store.keys(kind))
        return count

    def lessons(self, *, graph: str | None = None) -> list[Group]:
        """Findings in groups, the most frequent first, each with the instruction that is proposed or in force."""
        now = time.time()
        found = [
            group
            for record_store in self._record_stores(graph)
            for group in instructions.groups(record_store, self._memory, now)
        ]
        return sorted(found, key=lambda group: (-group["count"], group["id"]))

    def promote(self, lesson_id: str, *, to: Audience = "producer", text: str | None = None) -> str:
        """Makes a lesson a standing instruction, and returns its words.

        Args:
            lesson_id: The id that `lessons` gave.
            to: Whether the producer or the critic gets it.
            text: Your own words, in place of the proposed ones.
        """
        if to not in ("producer", "critic"):
            raise InputError(f"An instruction cannot go to {to!r}. Give producer or critic.")
        group = self._group(lesson_id)
        return instructions.promote(self._record_store(group["graph"]), group, to, text, self._memory, time.time())[
            "text"
        ]

    def retire(self, lesson_id: str) -> None:
        """Stop using a group, as a lesson and as an instruction, until it is promoted."""
        group = self._group(lesson_id)
        instructions.retire(self._record_store(group["graph"]), group, time.time())

    def feedback(self, run_id: str, *, correct: str | None = None, reason: str = "") -> None:
        """Records that a run's output was wrong.

        Args:
            run_id: The run.
            correct: The right output, if you know it.
            reason: What was wrong.
        """
        record_store, episode = self._episode(run_id)
        defects.correct(record_store, episode, correct, reason, self._memory, time.time())

    def cases(self, *, graph: str | None = None, caught: bool = True) -> Iterator[dict[str, Any]]:
        """Missed defects, and `caught` ones, as rows of inputs with `draft`, `label`, `kind` and perhaps `gold`.

        A run whose source was not kept gives none, since its drafts cannot be judged again.
        """
        for record_store in self._record_stores(graph):
            corrections = record_store.read(CORRECTIONS)
            faulty = [tally.run_id for tally in tallies.read(record_store) if tally.passed_at != 1] if caught else []
            run_ids = list(dict.fromkeys([*corrections, *faulty]))
            for start in range(0, len(run_ids), BATCH):
                for run_id, episode in record_store.get(EPISODES, run_ids[start : start + BATCH]).items():
                    if "source" not in episode["withheld"]:
                        yield from defects.cases(episode, corrections.get(run_id), caught=caught)

    def stats(
        self,
        *,
        graph: str | None = None,
        days: float | None = None,
        target_seconds: float = 15,
        target_share: float = 0.9,
    ) -> dict[str, Any]:
        """The loop's health over the last `days`, or over all runs."""
        seconds = validated(Positive, target_seconds, "target_seconds")
        share = validated(Share, target_share, "target_share")
        since = 0 if days is None else _days_ago(days, "days")
        runs, corrected, counts, warnings = list[Tally](), set[str](), {}, []
        for record_store in self._record_stores(graph):
            if own := [tally for tally in tallies.read(record_store) if tally.at >= since]:
                runs += own
                corrected.update(record_store.read(CORRECTIONS))
                counts[record_store.graph] = len(own)
                warnings += health.warnings(record_store.graph, own, corrected)
        return {**health.figures(runs, corrected, seconds, share), "graphs": counts, "warnings": warnings}

    def _record_store(self, graph: str) -> RecordStore:
        return record_store_in(self._store, self._memory.user, graph)

    def _record_stores(self, graph: str | None = None) -> list[RecordStore]:
        if graph is not None and not graph.strip():
            raise InputError("The graph's name is empty. Give one, or leave it out.")
        record_store = self._record_store("")
        graphs = [graph] if graph else names_under(record_store.batch, (ROOT, label(record_store.user)), 4)
        return [replace(record_store, graph=name) for name in graphs]

    def _locate(self, start: str) -> tuple[RecordStore, str]:
        record_stores = self._record_stores()
        for record_store in record_stores if start else ():
            if record_store.get(EPISODES, [start]):
                return record_store, start
        known = {
            tally.run_id: (record_store, tally.run_id)
            for record_store in record_stores
            for tally in tallies.read(record_store)
        }
        return _only(known, start, "run")

    def _episode(self, start: str) -> tuple[RecordStore, Episode]:
        record_store, run_id = self._locate(start)
        if not (found := record_store.get(EPISODES, [run_id])):
            raise InputError(f"Run {run_id} is incomplete, or a newer Redraft stored it. Upgrade, or forget it.")
        return record_store, found[run_id]

    def _group(self, start: str) -> Group:
        return _only({group["id"]: group for group in self.lessons()}, start, "lesson")


def _forget(record_store: RecordStore, run_ids: set[str]) -> None:
    """The tallies go last, so that an attempt that was cut short can be made again."""
    record_store.delete(LESSONS, [key for key in record_store.keys(LESSONS) if key.rpartition(":")[0] in run_ids])
    record_store.delete(CORRECTIONS, run_ids.intersection(record_store.keys(CORRECTIONS)))
    record_store.delete(EPISODES, run_ids)
    tallies.remove(record_store, run_ids)


def _only(known: Mapping[str, T], start: str, noun: str) -> T:
    found = [name for name in known if start and name.startswith(start)]
    if not found:
        raise InputError(f"No {noun} has the id {start!r}. `redraft {noun}s` lists them.")
    if len(found) > 1 and start not in known:
        raise InputError(f"{len(found)} {noun}s have an id that starts with {start!r}. Give more of it.")
    return known[start if start in known else found[0]]


def _days_ago(days: float, name: str) -> float:
    return float(time.time() - validated(Positive, days, name) * DAY)
