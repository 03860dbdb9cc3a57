"""Load the draft, run the tests, and report each as it ends."""

import ast
import json
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from . import binding, calls, examples, layout, script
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
        if "evaluate" in job:
            calls.evaluate(job["evaluate"], load(source), recorder)
        elif "cases" in job:
            calls.try_cases(job["cases"], load(source), job["seconds"], recorder)
        elif "survey" in job:
            survey(job["survey"], tree, tests, recorder)
        else:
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
        from . import pytest_run  # noqa: F401  # Before the seal, and only now: it takes longer than most tests.

    recorder.seal = Seal(binding.import_libraries(tree), tree)
    program = script.file_run_by(tree)
    # A program may read its input as it loads, so it is loaded only for tests that also want its names.
    draft = load("" if program and not (binding.wanted_names(tree) or binding.imports_draft(tree)) else source)
    recorder.send("loaded")
    recorder.check_seal()
    cases = calls.watch(draft) if job.get("watch") else {}
    uses_names = binding.bind(tree, draft, vars(tests), job["task"])
    if program and not uses_names:
        del sys.modules[binding.DRAFT_MODULE]
    ran_program = script.offer(program, source) if program else bool
    if layout.uncalled_check(tree):
        recorder.send("void", reason="the test file defines `check` and never calls it")
    if job["examples"]:
        examples.run(job["examples"], job["task"], vars(tests), recorder)
    else:
        run_file(tree, collected, tests, recorder)
    if not (uses_names or ran_program()):
        recorder.send("void", reason="the tests use nothing that the draft defines")
    if cases:
        recorder.send("calls", cases=[steps[: calls.STEPS_KEPT] for steps in cases.values()][: calls.CASES_KEPT])


def run_file(tree: ast.Module, collected: list[str], tests: ModuleType, recorder: Recorder) -> None:
    try:
        exec(compile(instrument(tree, recorder.sites), TESTS_FILE, "exec"), vars(tests))
    except SystemExit as stop:
        if stop.code or frames_in(stop, DRAFT_FILE) or "exit" not in recorder.tests_line(stop).lower():
            raise
    if collected:
        from . import pytest_run

        pytest_run.run(tests, collected, recorder)


def survey(modules: list[str], tree: ast.Module, tests: ModuleType, recorder: Recorder) -> None:
    """Report the modules and fixtures that the tests lack. A mock stands in for the draft, and no test runs."""
    from unittest.mock import MagicMock

    from . import pytest_run

    recorder.send("absent", modules=[module for module in modules if not binding.is_installed(module)])
    collected, draft = layout.collected_tests(tree), load("")
    imported = {alias.name for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for alias in node.names}
    binding.bind(tree, draft, vars(tests), "")
    vars(draft).update({name: MagicMock() for name in imported - {"*"}})
    vars(tests).update({name: MagicMock() for name in binding.wanted_names(tree)})
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom | ast.Assign | ast.ClassDef | layout.Function):
            try:
                exec(compile(ast.Module([statement], []), TESTS_FILE, "exec"), vars(tests))
            except Exception:
                return  # What it would have defined is unknown.
    pytest_run.find_missing_fixtures(tests, collected, recorder)


def load(source: str) -> ModuleType:
    draft = sys.modules[binding.DRAFT_MODULE] = ModuleType(binding.DRAFT_MODULE)
    draft.__file__ = str(Path(DRAFT_FILE).absolute())
    exec(compile(source, DRAFT_FILE, "exec"), vars(draft))
    return draft
