"""Code is right if it passes the gold tests."""

from collections.abc import Callable
from typing import Any

from redraft.checks.sandbox import Sandbox
from redraft.errors import InputError
from redraft.graphs.code.running import run_tests
from redraft.graphs.code.syntax import parse_tests


def passes_tests(sandbox: Sandbox, task: str, gold: Any) -> Callable[[str], bool]:
    lines = gold if isinstance(gold, list) else [gold]
    if not all(isinstance(line, str) for line in lines):
        raise InputError("The gold is not tests. Give their source, or a list of asserts.")
    tests = "\n".join(lines)
    parse_tests(tests, "The gold")
    sandbox.resolve()

    def is_right(code: str) -> bool:
        findings = run_tests(code, sandbox, tests=tests, task=task).findings
        if findings and findings[0].kind == "no_tests":
            raise InputError(f"The gold tests nothing. {findings[0].issue} {findings[0].fix}")
        return not findings

    return is_right
