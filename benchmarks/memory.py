"""Times recall and `stats` on a store of many runs, beside the same work on a store of few.

    python benchmarks/memory.py FOLDER --runs 100000

Every run belongs to one user and one graph, which is the worst case. The folder is filled once and can be used again.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path

from redraft import create_reflection_graph
from redraft.memory import Journal, Memory, episodes, tallies
from redraft.memory.local import LocalStore
from redraft.memory.recall import recall
from redraft.memory.records import LESSONS
from redraft.memory.settings import DAY
from redraft.memory.stores import record_store_in
from redraft.testing import ScriptedModel

FEW = 1000
RANDOM = random.Random(0)
WORDS = ["".join(RANDOM.choices("abcdefghilmnoprstu", k=6)) for _ in range(2000)]


def sentence(length):
    return " ".join(RANDOM.choices(WORDS, k=length))


def sample_reports():
    """Real reports of two laps, with 200 different faults between them."""
    for fault in (sentence(14) for _ in range(200)):
        first = sentence(60)
        check = lambda draft: fault if draft == first else None  # noqa: B023, E731
        graph = create_reflection_graph(ScriptedModel([first, sentence(60)]), critic=None, checks=[check])
        yield graph.invoke({"task": "?"})["reflection"]


def fill(record_store, count, samples):
    """Lessons are drawn only from the last runs: pruning would have dropped the others."""
    memory, now = Memory(), time.time()
    for left in range(count, 0, -1):
        report = {**RANDOM.choice(samples), "run_id": str(uuid.uuid4()), "task": sentence(25)}
        inputs, at = {"task": report["task"]}, now - 20 * DAY * left / count
        if left <= 2 * memory.max_lessons:
            episodes.record(record_store, report, inputs, memory, at)
            continue
        episodes.write(record_store, episodes.episode_of(report, inputs, memory, at), tallies.tally_of(report, at))
        if left % tallies.PAGE_RUNS == 0:
            tallies.roll_up(record_store)


def timed(name, work, repeats):
    """Processor time stands beside the clock's, which other work on the machine inflates."""
    clock, processor = [], []
    for _ in range(repeats):
        before = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
        work()
        clock.append(1000 * (time.perf_counter() - before[0]))
        processor.append(1000 * (time.process_time() + sum(os.times()[2:4]) - before[1]))
    print(f"  {name:22} {statistics.median(clock):7.1f} ms ({statistics.median(processor):.1f} ms of processor)")
    return statistics.median(processor)


def measure(folder, count, samples):
    os.environ["REDRAFT_HOME"] = str(folder / str(count))
    store = LocalStore()
    journal, record_store = Journal(store), record_store_in(store, "local", "reflect")
    fill(record_store, count - journal.stats()["runs"], samples)
    print(f"{journal.stats()['runs']:,} runs, {len(record_store.read(LESSONS))} lessons; medians:")

    def recall_one():
        assert recall(record_store, {"task": sentence(25)}, Memory(), time.time(), lessons=True).lessons

    def record_one():
        episodes.record(record_store, samples[0], {"task": "?"}, Memory(), time.time())

    command = [sys.executable, "-m", "redraft", "stats", "--json"]
    results = {
        "recall": timed("recall", recall_one, 51),
        "stats": timed("stats", journal.stats, 5),
        "command": timed("stats, as a command", lambda: subprocess.run(command, check=True, capture_output=True), 5),
        "record": timed("record a run", record_one, 51),
    }
    journal.forget(samples[0]["run_id"])
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=100_000)
    args = parser.parse_args()
    samples = list(sample_reports())
    few, many = (measure(args.folder, count, samples) for count in (FEW, args.runs))
    print(f"{args.runs:,} against {FEW:,} runs:", ", ".join(f"{name} {many[name] / few[name]:.1f}x" for name in few))


if __name__ == "__main__":
    main()
