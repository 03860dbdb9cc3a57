"""Measures whether memory raises a real model's first-draft pass rate on tasks that share a convention.

Only a check knows each convention: no task states it. Every run gets one draft, so the first run of an arm with
memory is as blind as any without. Results are appended to a file, and a second call carries on from it.

    python benchmarks/memory_model.py results.jsonl --model local
"""

import argparse
import ast
import json
import time
from pathlib import Path

from langgraph.store.sqlite import SqliteStore

from redraft import create_code_graph, create_reflection_graph
from redraft.memory import Journal, Memory

ARMS = ("none", "lessons", "promoted")


def signed(draft):
    return None if draft.rstrip(' ."\n').endswith("Thanks, Ops") else 'The notice must end with "Thanks, Ops".'


def prefixed(draft):
    names = [node.name for node in ast.parse(draft).body if isinstance(node, ast.FunctionDef)]
    return None if names and names[0].startswith("calc_") else "The function's name must start with calc_."


NOTICES = [
    "the lift is broken",
    "lunch is at noon",
    "the car park is closed",
    "the printer has moved",
    "Friday is a holiday",
    "the wifi is down",
    "badges are required",
    "the fire drill is today",
]
FUNCTIONS = [
    "doubles a number",
    "adds two numbers",
    "squares a number",
    "halves a number",
    "negates a number",
    "multiplies two numbers",
    "cubes a number",
    "subtracts two numbers",
]
SERIES = {
    "notices": (create_reflection_graph, signed, [f"Write a one-sentence notice: {news}." for news in NOTICES]),
    "functions": (create_code_graph, prefixed, [f"Write a short function that {job}." for job in FUNCTIONS]),
}


def run_one(model, store, series, arm, number):
    create, check, tasks = SERIES[series]
    memory = Memory(user=f"{series}-{arm}")
    journal = Journal(store, memory)
    if arm == "promoted" and (proposed := [group for group in journal.lessons() if group["status"] == "proposed"]):
        journal.promote(proposed[0]["id"])
    graph = create(
        model, critic=None, checks=[check], max_iterations=1, store=store, remember=memory, memory=arm == "lessons"
    )
    report = graph.invoke({"task": tasks[number]})["reflection"]
    if not report["iterations"]:
        raise SystemExit(report["error"])
    passed = report["status"] == "verified"
    return {
        "series": series,
        "arm": arm,
        "task": number,
        "passed": passed,
        "draft": report["output"],
        **report["usage"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--minutes", type=float, default=60, help="start no run after this long")
    args = parser.parse_args()

    rows = [json.loads(line) for line in args.results.read_text().splitlines()] if args.results.exists() else []
    plan = [(series, arm, number) for arm in ARMS for series in SERIES for number in range(len(SERIES[series][2]))]
    deadline = time.monotonic() + 60 * args.minutes
    with SqliteStore.from_conn_string(str(args.results.with_suffix(".sqlite"))) as store:
        for step in plan[len(rows) :]:
            if time.monotonic() > deadline:
                break
            rows.append(run_one(args.model, store, *step))
            with args.results.open("a") as file:
                print(json.dumps(rows[-1]), file=file)

    print(f"{len(rows)} of {len(plan)} runs")
    for series in SERIES:
        for arm in ARMS:
            if own := [row for row in rows if (row["series"], row["arm"]) == (series, arm)]:
                passed, tokens = sum(row["passed"] for row in own), sum(row["input_tokens"] for row in own) / len(own)
                print(
                    f"{series:10} {arm:9} {passed} of {len(own)} first drafts passed, {tokens:.0f} prompt tokens each"
                )


if __name__ == "__main__":
    main()
