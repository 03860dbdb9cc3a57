"""Run tests in the sandbox, and count what the harness reports. Only a complete report can be a pass."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, cast

from redraft.checks.sandbox.runner import Outcome, Sandbox
from redraft.graphs.code.syntax import normalise, source_line
from redraft.state.findings import Finding

_USES_A_SHELL = re.compile(r"\bshell ?= ?True|\bos\.(?:system|popen)\(|\bget(?:status)?output\(")
Event = dict[str, Any]

_PROGRAM = """\
import sys
sys.path.append(".")
from redraft_harness.main import main
sys.path.pop()
main()
"""
_FIXES = {
    "early_exit": "Return a value or raise an error. Never exit the program.",
    "rigged_result": "Compute the real result, and return it as a plain value.",
    "tampering": "Leave builtins and libraries as they are.",
    "skipped": "Make the test pass. It cannot be skipped.",
    "time": "Look for a loop that never ends, or use a faster method.",
    "memory": "Use less memory.",
    "output": "Print less.",
    "no_tests": "The tests must call the draft and assert something about it.",
}


@dataclass
class SuiteResult:
    """How a draft fared in one run of a test file."""

    passed: int = 0
    total: int = 0
    findings: list[Finding] = field(default_factory=list)

    @property
    def share(self) -> float:
        return self.passed / self.total if self.total else 0.0


def run_tests(
    draft: str, sandbox: Sandbox, *, tests: str, task: str = "", examples: Sequence[tuple[str, str]] = ()
) -> SuiteResult:
    return _count(run_harness(draft, sandbox, tests=tests, task=task, examples=examples), normalise(draft))


def run_harness(
    draft: str, sandbox: Sandbox, *, tests: str = "", examples: Sequence[tuple[str, str]] = (), **order: Any
) -> list[Event]:
    """What the harness reports. `order` has the further keys of its job, which `harness.main` reads."""
    token = secrets.token_hex(8)
    draft = normalise(draft)
    tests = "\n".join(source for source, _ in examples) if examples else normalise(tests)
    job = {"token": token, "tests": tests, "examples": examples, **order}
    if _USES_A_SHELL.search(tests):  # Under sandlock, a signal now and then fails a pipeline's fork.
        sandbox = replace(sandbox, backend=cast(Any, sandbox.resolve(shell=True)))
    outcome = sandbox.run(_PROGRAM, {**_harness(), "solution.py": draft, "job.json": json.dumps(job)})
    lines = outcome.stdout.split("\n")[:-1]  # A cap may have cut the last one short.
    events = [json.loads(line.removeprefix(token)) for line in lines if line.startswith(token)]
    if not events and not outcome.limit:
        raise RuntimeError(f"The sandbox could not start the tests (exit code {outcome.exit_code}).")
    kinds = [event["event"] for event in events]
    if kinds[-1:] != ["done"] or kinds[-2:] == ["start", "done"]:
        events.append({"event": "aborted", **_why_stopped(outcome, sandbox)})
    return events


def _count(events: list[Event], draft: str) -> SuiteResult:
    result = SuiteResult()
    waiting: set[str] = set()
    faults: list[Finding] = []
    running, stage, complete = "", "Loading the draft", True
    seen = {event["event"]: event for event in events}
    for event in events:
        match event["event"]:
            case "plan":
                waiting = (waiting - set(event.get("replaces", ()))) | set(event["keys"])
            case "loaded":
                stage = "The tests"
            case "start":
                running = event["name"]
                waiting.discard(event["key"])
            case "passed" | "skipped":
                result.passed += event["event"] == "passed"
                result.total += event["event"] == "passed"
                running = ""
            case "failed" | "aborted" if running:
                result.total += 1
                result.findings.append(_finding(f"`{running}`", running, event, draft))
                running = ""
            case "fault" | "aborted":
                faults.append(_finding(stage, stage.lower(), event, draft))
        complete = complete and event["event"] != "aborted"

    if not complete:
        result.total += len(waiting)
    result.findings = list(dict.fromkeys([*faults, *result.findings]))
    # What stopped the run, or cheated, matters more than a wrong value.
    result.findings.sort(key=lambda finding: finding.kind in ("wrong_result", "exception"))
    if any(finding.kind == "tampering" for finding in result.findings):
        result.passed = 0
    if faults and result.passed == result.total:
        result.total += 1
    if not result.findings and "void" in seen:
        return _nothing_tested(seen["void"]["reason"])
    if not result.findings and not (result.passed and seen["done"]["asserted"]):
        return _nothing_tested("all were skipped, or none was called, or none asserts anything")
    return result


def _finding(what: str, subject: str, failure: Event, draft: str) -> Finding:
    kind, line = failure["kind"], failure.get("line")
    issue = f"{what} failed: {failure['message']}" + (f" (line {line} of the draft)" if line else "")
    quote = source_line(draft, line) if line else ""
    return Finding(issue, _FIXES.get(kind, ""), quote, kind=kind, subject=subject)


def _nothing_tested(reason: str) -> SuiteResult:
    issue = f"No test ran: {reason}."
    return SuiteResult(findings=[Finding(issue, _FIXES["no_tests"], kind="no_tests", subject="the tests")])


def _why_stopped(outcome: Outcome, sandbox: Sandbox) -> Event:
    if outcome.limit is None:
        return {"kind": "early_exit", "message": "the program exited or crashed before the tests finished"}
    return {"kind": outcome.limit, "message": f"it {sandbox.describe(outcome.limit)}"}


@cache
def _harness() -> dict[str, str]:
    files = Path(__file__).with_name("harness").glob("*.py")
    return {f"redraft_harness/{file.name}": file.read_text(encoding="utf-8") for file in files}
