"""Code is right if it passes the gold tests."""

from collections.abc import Callable
from typing import Any

from redraft.checks.python import parse_tests
from redraft.checks.python.tally import run_tests
from redraft.errors import InputError
from redraft.graphs.code import Code
from redraft.runtime.recipe import Inputs


def passes_tests(recipe: Code, inputs: Inputs, gold: Any) -> Callable[[str], bool]:
    lines = gold if isinstance(gold, list) else [gold]
    if not all(isinstance(line, str) for line in lines):
        raise InputError("The gold is not tests. Give their source, or a list of asserts.")
    tests = "\n".join(lines)
    parse_tests(tests, "The gold")
    recipe.sandbox.resolve()

    def is_right(code: str) -> bool:
        findings = run_tests(code, recipe.sandbox, tests=tests, task=inputs.get("task", "")).findings
        if findings and findings[0].kind == "no_tests":
            raise InputError(f"The gold tests nothing. {findings[0].issue} {findings[0].fix}")
        return not findings

    return is_right
