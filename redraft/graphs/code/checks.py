"""The checks for code, cheapest first."""

from dataclasses import replace
from functools import partial

from redraft.checks.base import Check
from redraft.checks.sandbox import Sandbox
from redraft.errors import InputError
from redraft.graphs.code import prompts
from redraft.graphs.code.doctests import find_examples
from redraft.graphs.code.lint import check_lint
from redraft.graphs.code.naming import renamed
from redraft.graphs.code.running import SuiteResult, run_tests
from redraft.graphs.code.syntax import check_syntax, parse_tests
from redraft.state.findings import CheckResult, Finding

MAX_FINDINGS = 3
"""Failures that are spelled out. A small model loses its way in more."""


def code_checks(
    *,
    task: str,
    tests: str | None,
    hidden_tests: str | None,
    sandbox: Sandbox,
    shown_chars: int = prompts.TESTS_SHOWN_CHARS,
) -> list[Check]:
    """Build `syntax`, `lint`, `tests` (those given, else the task's doctests) and `hidden_tests`."""
    examples = find_examples(task) if tests is None else []

    def visible(draft: str) -> CheckResult:
        run = partial(run_tests, sandbox=sandbox, task=task, tests=tests or "", examples=examples)
        result = _in_full(suite := run(draft), "tests")
        result = replace(result, evidence=prompts.tests_run(result.evidence, tests, shown_chars))
        calls = tests or "\n".join(source for source, _ in examples)
        if suite.findings and (repair := renamed(draft, calls)) and run(repair).passed > suite.passed:
            return replace(result, repair=repair)
        return result

    def hidden(draft: str) -> CheckResult:
        return _count_only(run_tests(draft, sandbox, task=task, tests=hidden_tests or ""))

    checks = [Check("syntax", partial(check_syntax, task=task), gate=True), Check("lint", check_lint)]
    if tests is not None or examples:
        checks.append(Check("tests", visible))
    if hidden_tests is not None:
        checks.append(Check("hidden_tests", hidden))
    return checks


def advisory_tests(tests: str, sandbox: Sandbox) -> Check:
    """Run tests that a model wrote. They may be wrong, so they neither block nor rank a draft."""

    def advise(draft: str) -> CheckResult:
        try:
            parse_tests(tests, "The model's test file")
        except InputError as error:
            return CheckResult([Finding(str(error), severity="advisory", kind="no_tests")])
        result = _in_full(run_tests(draft, sandbox, tests=tests), "model_tests")
        caveat = "A model wrote this test, so it may be wrong. Change the draft only if the task agrees with it."
        findings = [replace(finding, severity="advisory", fix=caveat) for finding in result.findings]
        return CheckResult(findings, details=result.details)

    return Check("model_tests", advise)


def _in_full(suite: SuiteResult, name: str) -> CheckResult:
    findings = suite.findings[:MAX_FINDINGS]
    if more := len(suite.findings) - len(findings):
        findings[-1] = replace(findings[-1], issue=f"{findings[-1].issue} ({more} more failed too.)")
    return CheckResult(
        findings,
        share=suite.share,
        evidence=f"{suite.passed} of {suite.total} tests passed.",
        details={name: {"passed": suite.passed, "total": suite.total}},
    )


def _count_only(suite: SuiteResult) -> CheckResult:
    """Keep only numbers: any text from the run could quote a hidden test."""
    findings = []
    if suite.findings:
        failed = suite.total - suite.passed
        issue = f"{failed} of {suite.total} hidden tests failed." if failed else "No hidden test ran."
        fix = "Solve the task for every input, not only for the examples shown."
        findings.append(Finding(issue, fix, kind="hidden_tests", subject="hidden tests"))
    details = {"hidden_tests": {"passed": suite.passed, "total": suite.total}}
    return CheckResult(findings, share=suite.share, details=details)
