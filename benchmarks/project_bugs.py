"""How many of HumanEvalFix's bugs a model mends, when they are laid out as a package with pytest files.

    python -m benchmarks.project_bugs DATA --model local [--form whole blocks]

DATA holds `humanevalfix/humanevalpack_python.jsonl`. The loop runs the tests made of each task's examples, and a fix
is right if it passes the task's full tests. Only bugs that the examples show are drawn. Replies are cached, so a run
that is stopped carries on.
"""

import argparse
import ast
import json
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from redraft import Project, Sandbox, create_graph
from redraft.evaluation.cache import Replies
from redraft.graphs.code.project.edits import BadEdit, patched
from redraft.graphs.code.project.recipe import ProjectChange
from redraft.graphs.code.running import run_tests

MODULE = "toolbox/core.py"
SANDBOX = Sandbox(timeout=60)


def source(bug):
    return (bug["prompt"] + bug["buggy_solution"]).strip() + "\n"


def examples(bug):
    return [node for node in ast.walk(ast.parse(bug["example_test"])) if isinstance(node, ast.Assert)]


def drawn(data, count, longest):
    """Bugs on which an example gives a wrong result, and whose examples are plain enough to be a test each."""
    bugs = [json.loads(line) for line in (data / "humanevalfix/humanevalpack_python.jsonl").read_text().splitlines()]
    random.Random(0).shuffle(bugs)
    found = []
    for bug in (bug for bug in bugs if len(source(bug)) <= longest):
        tests = "\n".join(map(ast.unparse, examples(bug)))
        kinds = {finding.kind for finding in run_tests(source(bug), Sandbox(), tests=tests).findings}
        if kinds and kinds <= {"wrong_result", "exception"}:
            right = bug["prompt"] + bug["canonical_solution"]
            found += [] if run_tests(right, Sandbox(), tests=tests).findings else [bug]
        if len(found) == count:
            break
    return found


def lay_out(bug, root):
    tests = [f"def test_{number}():\n    {ast.unparse(node)}\n" for number, node in enumerate(examples(bug), 1)]
    files = {
        "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
        "toolbox/__init__.py": "",
        MODULE: source(bug),
        "tests/test_core.py": "\n\n".join(["from toolbox.core import *\n", *tests]),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Project(root, edit=MODULE, test_command="pytest -q --disable-plugin-autoload")


def is_right(bug, draft):
    try:
        fixed = patched(draft, {MODULE: source(bug)})[MODULE]
    except (BadEdit, KeyError):
        return False
    return not run_tests(fixed, SANDBOX, tests=bug["test"]).findings


def attempt(bug, form, arguments, replies):
    options = {"critic": None, "max_iterations": arguments.max_iterations, "call_timeout": 3000}
    producer, options = replies.serving(arguments.model, options)
    with tempfile.TemporaryDirectory() as folder:
        recipe = ProjectChange({"toolbox": lay_out(bug, Path(folder, "toolbox"))}, SANDBOX, form)
        task = f"Fix the bug in {bug['entry_point']}."
        report = create_graph(recipe, producer, **options).invoke({"task": task})["reflection"]
    if not report["iterations"]:
        raise SystemExit(f"{bug['task_id']}: {report['error']}")
    first, right = report["iterations"][0], is_right(bug, report["output"])
    row = {
        "first draft applies": any(c["name"] == "edits" and c["outcome"] == "passed" for c in first["checks"]),
        "first draft right": is_right(bug, first["draft"]),
        "final right": right,
        "verified": report["status"] == "verified",
        "verified but wrong": report["status"] == "verified" and not right,
        "input tokens": report["usage"]["input_tokens"],
        "output tokens": report["usage"]["output_tokens"],
    }
    print(form, bug["task_id"], row, flush=True)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--form", nargs="+", choices=["whole", "blocks"], default=["whole"], help="How edits come.")
    parser.add_argument("--bugs", type=int, default=20)
    parser.add_argument("--longest", type=int, default=10_000, help="The most characters in a buggy file.")
    parser.add_argument("--max-iterations", type=int, default=2)
    parser.add_argument("--concurrency", type=int, default=1)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "redraft-project-bugs.db"))
    arguments = parser.parse_args()
    bugs, replies = drawn(arguments.data, arguments.bugs, arguments.longest), Replies(arguments.cache)
    for form in arguments.form:
        with ThreadPoolExecutor(arguments.concurrency) as pool:
            rows = list(pool.map(partial(attempt, form=form, arguments=arguments, replies=replies), bugs))
        print(
            f"\n{arguments.model}, {form}, {len(rows)} bugs:", {key: sum(row[key] for row in rows) for key in rows[0]}
        )


if __name__ == "__main__":
    main()
