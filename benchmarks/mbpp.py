"""First-draft and final accuracy of `redraft code --batch` on MBPP.

The loop sees each task's first assert; a draft is right if it passes all of them. Finished tasks are kept in the
results file, so a run that is stopped carries on.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from redraft import Sandbox
from redraft.graphs.code.running import run_tests


def asserts(task, count=None):
    return "\n".join([*task["test_imports"], *task["test_list"][:count]])


def split(folder):
    """The 40 tasks that are reported, and 40 others for tuning."""
    tasks = json.loads((folder / "sanitized-mbpp.json").read_text())
    random.Random(0).shuffle(tasks)
    return tasks[:40], tasks[40:80]


def inputs(task):
    return {"task": task["prompt"], "tests": asserts(task, 1)}


def is_right(task, draft):
    return not run_tests(draft, Sandbox(), tests=asserts(task), task=task["prompt"]).findings


def run(tasks, results, options):
    rows = map(inputs, tasks)
    with tempfile.TemporaryDirectory() as folder, results.open("a") as output:
        batch = Path(folder, "batch.jsonl")
        batch.write_text("".join(json.dumps(row) + "\n" for row in rows))
        command = [sys.executable, "-m", "redraft", "code", "--batch", batch, "--json", *options]
        subprocess.run(command, stdout=output, check=False)


def score(tasks, reports):
    pairs = list(zip(tasks, reports, strict=False))
    first = [bool(report["iterations"]) and is_right(task, report["iterations"][0]["draft"]) for task, report in pairs]
    final = [is_right(task, report["output"]) for task, report in pairs]
    verified = [report["status"] == "verified" for report in reports]
    return {
        "model": reports[0]["models"]["producer"],
        "tasks": len(pairs),
        "first_correct": sum(first),
        "final_correct": sum(final),
        "right_to_wrong": sum(a and not b for a, b in zip(first, final, strict=True)),
        "verified": sum(verified),
        "false_verified": sum(v and not b for v, b in zip(verified, final, strict=True)),
        "drafts": sum(len(report["iterations"]) for report in reports),
        "tokens": sum(report["usage"]["input_tokens"] + report["usage"]["output_tokens"] for report in reports),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `redraft code`.")
    parser.add_argument("data", type=Path, help="the folder that holds sanitized-mbpp.json")
    parser.add_argument("--results", type=Path, default=Path("benchmarks/results/mbpp.jsonl"))
    parser.add_argument("--tasks", type=int, default=20)
    arguments, options = parser.parse_known_args()

    tasks = split(arguments.data)[0][: arguments.tasks]
    arguments.results.parent.mkdir(parents=True, exist_ok=True)
    arguments.results.touch()
    if remaining := tasks[len(arguments.results.read_text().splitlines()) :]:
        run(remaining, arguments.results, options)
    reports = [json.loads(line) for line in arguments.results.read_text().splitlines()]
    print(json.dumps(score(tasks, reports[: len(tasks)]), indent=2))


if __name__ == "__main__":
    main()
