"""Many runs with a fifth of the calls failing: no false "verified", no lost draft, and nothing left behind."""

import argparse
import asyncio
import gc
import os
import random
import threading
import time
from collections import Counter
from pathlib import Path

from langchain_core.messages import AIMessage

from redraft import create_reflection_graph
from redraft.testing import ScriptedModel, verdict

FAILING = 0.2
BATCH = 100
chance = random.Random(0)
drafted = set()


def faulty(reply):
    def sometimes(request):
        if chance.random() >= FAILING:
            return reply(request)
        cut_off = AIMessage("salt sound cut", response_metadata={"finish_reason": "length"})
        return chance.choice([ConnectionError("dropped"), cut_off, "", "{"])

    return ScriptedModel([sometimes])


def draft(request):
    task = request[1].text.split()[0]
    drafted.add(task)
    return f"{task} {chance.choice(['salt', 'sugar'])} {chance.choice(['sound', 'flawed'])} {chance.random()}"


def judge(request):
    return verdict("It is flawed.") if "sound" not in request[-1].text else verdict()


def salted(text):
    return None if "salt" in text else "No salt."


def resources():
    """Linux only."""
    time.sleep(0.2)
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "memory_mb": round(pages * os.sysconf("SC_PAGE_SIZE") / 2**20),
        "threads": threading.active_count(),
        "files": len(list(Path("/proc/self/fd").iterdir())),
        "children": sum(len(path.read_text().split()) for path in Path("/proc/self/task").glob("*/children")),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    runs = parser.parse_args().runs
    producer, critic = faulty(draft), faulty(judge)
    graph = create_reflection_graph(producer, critic=critic, checks=[salted])
    tally = Counter(false_verified=0, lost_drafts=0)
    for number, start in enumerate(range(0, runs, BATCH), 1):
        inputs = [{"task": str(task)} for task in range(start, start + BATCH)]
        for result in graph.batch(inputs) if number % 2 else asyncio.run(graph.abatch(inputs)):
            report = result["reflection"]
            right = report["output"].startswith(f"{report['task']} salt sound")
            tally[report["stop_reason"]] += 1
            tally["false_verified"] += report["status"] == "verified" and not right
            tally["lost_drafts"] += report["task"] in drafted and not report["output"]
        for kept in (producer.requests, critic.requests, drafted):
            kept.clear()
        if number == 10 or start + BATCH >= runs:
            print(f"after {start + BATCH} runs: {resources()}")
    print(dict(tally))
    raise SystemExit(bool(tally["false_verified"] or tally["lost_drafts"]))


if __name__ == "__main__":
    main()
