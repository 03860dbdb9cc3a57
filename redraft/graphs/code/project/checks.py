"""The checks for a change to a project: that it applies and is whole, and that the project's tests pass."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from redraft.checks.base import Check
from redraft.graphs.code.project.edits import BadEdit, diff_of, is_diff, patched
from redraft.graphs.code.project.files import Texts
from redraft.graphs.code.project.omissions import added_lines, omissions
from redraft.graphs.code.project.results import TestResult, ends
from redraft.graphs.code.project.runner import CommandResult, ProjectRunner, succeeded
from redraft.state.findings import CheckResult, Finding

FAILURES_SHOWN = 3
NAMES_SHOWN = 8
DETAIL_CHARS = 900

_EVASION = re.compile(
    r"\b(?:_?exit|Exit|quit|reallyExit)\(|\bSystemExit\b|\bSkipTest\b|\bpytest\.(?:mark\.)?(?:skip|xfail|importorskip)"
    r"|^\s*exit\b|\b(?:it|test|describe|t)\.(?:skip|only|todo)\b"
)
_KEEP_RUNNING = "Make the tests pass. Do not skip them, remove them or end the program."


def project_checks(runner: ProjectRunner, files: Texts, before: Sequence[CommandResult]) -> list[Check]:
    """Build `edits` and `tests`. `before` is what each command gave before any change."""

    def tests(draft: str) -> CheckResult:
        changed = patched(draft, files)
        after = runner.after({**files, **changed}, [result["command"] for result in before])
        findings = [finding for old, new in zip(before, after, strict=True) for finding in _faults(old, new)]
        if not findings and not any(map(_lists_every_test, before)):
            findings += _evasions(files, changed)
        counts = [_counts(old, new) for old, new in zip(before, after, strict=True)]
        passed, total = map(sum, zip(*counts, strict=True))
        evidence = "\n".join(map(_summary, before, after))
        return CheckResult(findings, passed / total, evidence, {"tests": {"passed": passed, "total": total}})

    return [Check("edits", lambda draft: _check_edits(draft, files), gate=True), Check("tests", tests)]


def _check_edits(draft: str, files: Texts) -> CheckResult:
    try:
        if not is_diff(draft):
            diff_of(draft, files)  # It says why these edits did not become a diff.
            raise BadEdit("The draft is not a unified diff.", "Give the change as a diff.")
        if not (changed := patched(draft, files)):
            raise BadEdit("The diff changes nothing.", "Change the files as the task asks.", "no_change")
    except BadEdit as bad:
        repair = None
        with suppress(BadEdit):
            repair = diff_of(draft, files)
        return CheckResult([Finding(str(bad), bad.fix, bad.quote, kind=bad.kind)], repair=repair)
    return CheckResult([finding for path, text in changed.items() for finding in omissions(path, files[path], text)])


def _faults(before: CommandResult, after: CommandResult) -> Iterator[Finding]:
    command = f"`{after['command']}`"
    if after["stopped"]:
        issue = f"{command} {after['stopped']}.\n{after['output'][-DETAIL_CHARS:]}"
        yield Finding(issue, "Look for a loop that never ends.", kind="limit", subject=command)
    elif not succeeded(after):
        yield from _failures(before, after)
    elif after["tests"] is None and (before["tests"] is not None or "test session starts" in after["output"]):
        issue = f"{command} ended before it reported its tests."
        yield Finding(issue, _KEEP_RUNNING, kind="early_exit", subject=command)
    elif lost := _lost(before, after):
        named = f": {_listed([name for name in lost if name])}" if any(lost) else ""
        issue = f"{command} no longer runs {lost.total()} of its tests{named}."
        yield Finding(issue, _KEEP_RUNNING, kind="skipped", subject=command)
    elif after["tests"] is not None and not _with(after, "passed"):
        yield Finding(f"{command} ran no test.", _KEEP_RUNNING, kind="no_tests", subject=command)


def _failures(before: CommandResult, after: CommandResult) -> Iterator[Finding]:
    passed_before = {test["name"] for test in _with(before, "passed") if test["name"]}
    failed = sorted(_with(after, "failed", "unloaded"), key=lambda test: test["name"] not in passed_before)
    if broken := [test["name"] for test in failed if test["name"] in passed_before]:
        issue = f"The draft broke {len(broken)} of the tests that passed before it: {_listed(broken)}."
        yield Finding(issue, "Keep the behaviour that they test.", kind="broke_tests", subject="broken tests")
    explained = [test for test in failed if test["detail"]][:FAILURES_SHOWN]
    for test in explained:
        name, more = test["name"] or test["detail"].partition("\n")[0], len(failed) - len(explained)
        rest = f"\n({more} more failed too.)" if more and test is explained[-1] else ""
        issue = f"`{name}` failed:\n{ends(test['detail'], DETAIL_CHARS)}{rest}"
        yield Finding(issue, kind="test_failed", subject=name)
    if not explained:
        issue = (
            f"`{after['command']}` failed with exit code {after['exit_code']}:\n{ends(after['output'], DETAIL_CHARS)}"
        )
        yield Finding(issue, kind="command_failed", subject=after["command"])


def _lost(before: CommandResult, after: CommandResult) -> Counter[str]:
    """The tests that ran before, and do not now. Parameters are counted, since a fix may change their names."""

    def ran(result: CommandResult) -> Counter[str]:
        return Counter(re.sub(r"(?s)(?<=\w)\[.*\]$", "", test["name"]) for test in _with(result, "passed", "failed"))

    unloaded = {test["name"] for test in _with(before, "unloaded") if test["name"]}
    dodged = Counter(test["name"] for test in _with(after, "skipped") if test["name"] in unloaded)
    return (ran(before) - ran(after)) + dodged


def _lists_every_test(result: CommandResult) -> bool:
    return bool(result["tests"]) and not (result["stopped"] or _with(result, "unloaded") or _only_files(result))


def _only_files(result: CommandResult) -> bool:
    """Node reports a script of bare assertions as one test, which passes if the script exits early."""
    return any(re.search(r"\.[cm]?[jt]sx?$", test["name"]) for test in result["tests"] or ())


def _evasions(files: Texts, changed: Mapping[str, str]) -> Iterator[Finding]:
    """With no list of the tests to compare with, only the draft's text can show that it cuts them short."""
    issue = "The draft adds a way to exit or to skip, and the runner cannot show that every test still ran."
    for path, text in changed.items():
        for line in filter(_EVASION.search, added_lines(files[path], text)):
            yield Finding(issue, _KEEP_RUNNING, line.strip()[:200], kind="early_exit", suspicion=True)


def _counts(before: CommandResult, after: CommandResult) -> tuple[int, int]:
    """A command that lists no tests counts as one, and so does a failure that is no test's."""
    passed = len(_with(after, "passed"))
    total = max(len(_with(result, "passed", "failed", "unloaded")) for result in (before, after))
    if not total:
        return int(succeeded(after)), 1
    return passed, total + (passed == total and not succeeded(after))


def _summary(before: CommandResult, after: CommandResult) -> str:
    def outcome(result: CommandResult) -> str:
        counts = Counter(test["status"] for test in result["tests"] or ())
        return ", ".join(f"{count} {status}" for status, count in counts.items()) or f"exit code {result['exit_code']}"

    return f"`{after['command']}` before the change: {outcome(before)}. After it: {outcome(after)}."


def _with(result: CommandResult, *statuses: str) -> list[TestResult]:
    return [test for test in result["tests"] or () if test["status"] in statuses]


def _listed(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(name[:100] for name in names[:NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
