"""What an iteration costs in a large project, beyond the test command's own time. No model is called.

    python -m benchmarks.project_size

The project is a git repository of 10,000 files, and its virtual environment is the one that runs this script.
Exits 1 if the median iteration takes over a second more than the command does alone.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from redraft import Project, create_code_graph
from redraft.testing import ScriptedModel

COMMAND = ".venv/bin/python -m pytest -q --disable-plugin-autoload tests"
ITERATIONS = 9


def lay_out(root, count):
    files = {
        f"app/part{n // 50}/module{n}.py": f"def value():\n    return {n}\n" + "# A remark.\n" * 300
        for n in range(count)
    }
    files["app/core.py"] = "ANSWER = 0\n"
    imports = "".join(f"import app.part{n // 50}.module{n}\n" for n in range(0, count, 50))
    files["tests/test_core.py"] = (
        f"{imports}from app.core import ANSWER\n\ndef test_answer():\n    assert ANSWER == -1\n"
    )
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    subprocess.run("git init -q && git add -A", shell=True, cwd=root, check=True)
    (root / ".venv").symlink_to(sys.prefix)


def alone(root):
    start = time.perf_counter()
    subprocess.run(COMMAND, shell=True, cwd=root, capture_output=True, check=False)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        lay_out(root := Path(folder), parser.parse_args().files)
        alone(root)
        calls = []

        def reply(_):
            """The command is timed alone between iterations, so that both meet the same load."""
            asked, seconds = time.perf_counter(), alone(root)
            calls.append((asked, seconds, time.perf_counter()))
            return f"```edit\nANSWER = {len(calls) if len(calls) <= ITERATIONS else -1}\n```"

        project, start = Project(root, edit="app/core.py", test_command=COMMAND), time.perf_counter()
        graph = create_code_graph(ScriptedModel([reply]), project=project, critic=None, max_iterations=ITERATIONS + 1)
        while len(calls) <= ITERATIONS:  # The loop stops a run whose drafts all fail alike.
            report = graph.invoke({"task": "Make the test pass."})["reflection"]
            calls[-1] = (*calls[-1][:2], None)
    own = statistics.median(seconds for _, seconds, _ in calls)
    iteration = statistics.median(later[0] - earlier[2] for earlier, later in pairwise(calls) if earlier[2])
    print(f"Files in the environment: {sum(1 for _ in Path(sys.prefix).rglob('*')):,}. Last run: {report['status']}.")
    print(f"The first copy and the run before any draft: {calls[0][0] - start:.2f} s.")
    print(f"The command alone: {own:.2f} s. An iteration: {iteration:.2f} s, which is {iteration - own:.2f} s more.")
    sys.exit(0 if report["status"] == "verified" and iteration - own <= 1 else 1)


if __name__ == "__main__":
    main()
