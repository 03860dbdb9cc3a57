"""Load the draft, run the tests, and report each as it ends."""

import ast
import json
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from . import binding, examples, layout
from .failures import DRAFT_FILE, TESTS_FILE, frames_in
from .fake_equality import Screen
from .instrument import RECORDER, instrument
from .recorder import Recorder
from .tampering import Seal


def main() -> None:
    # Neither the tests nor the token that marks a true report stay where the draft could read them.
    job = json.loads(Path("job.json").read_text())
    Path("job.json").unlink()
    channel = os.dup(1)
    os.dup2(2, 1)
    sys.argv = [TESTS_FILE]
    sys.modules["__main__"] = tests = ModuleType("__main__")

    source = Path(DRAFT_FILE).read_text()
    tree = ast.parse(job["tests"])
    screen = Screen(trust_mocks="mock" in job["tests"] and "mock" not in source)
    recorder = Recorder(channel, job.pop("token"), screen, tests=job["tests"])
    vars(tests).update({RECORDER: recorder, "__file__": str(Path(TESTS_FILE).absolute())})
    try:
        run(job, source, tree, tests, recorder)
    except BaseException as error:
        recorder.send("aborted", **recorder.explain(error)._asdict())
    recorder.check_seal()
    recorder.send("done", asserted=recorder.asserted)
    os._exit(0)  # The draft's threads and exit handlers have nothing to add.


def run(job: dict[str, Any], source: str, tree: ast.Module, tests: ModuleType, recorder: Recorder) -> None:
    collected = layout.collected_tests(tree)
    if job["examples"]:
        recorder.send("plan", keys=examples.keys(job["examples"]))
    else:
        layout.drop_runners(tree, collected)
        layout.unmask(tree)
        recorder.send("plan", keys=[*layout.script_tests(tree, collected), *collected])
    if collected:
        from . import pytest_run  # Only now: importing pytest takes longer than most test files.

    recorder.seal = Seal(binding.import_libraries(tree), tree)
    draft = load(source)
    recorder.send("loaded")
    recorder.check_seal()
    if not binding.bind(tree, draft, vars(tests), job["task"]):
        recorder.send("void", reason="the tests use nothing that the draft defines")
    if layout.uncalled_check(tree):
        recorder.send("void", reason="the test file defines `check` and never calls it")
    if job["examples"]:
        examples.run(job["examples"], job["task"], vars(tests), recorder)
        return
    try:
        exec(compile(instrument(tree, recorder.sites), TESTS_FILE, "exec"), vars(tests))
    except SystemExit as stop:
        if stop.code or frames_in(stop, DRAFT_FILE) or "exit" not in recorder.tests_line(stop).lower():
            raise
    if collected:
        pytest_run.run(tests, collected, recorder)


def load(source: str) -> ModuleType:
    draft = sys.modules[binding.DRAFT_MODULE] = ModuleType(binding.DRAFT_MODULE)
    draft.__file__ = str(Path(DRAFT_FILE).absolute())
    exec(compile(source, DRAFT_FILE, "exec"), vars(draft))
    return draft
