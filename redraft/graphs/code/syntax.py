"""Is it Python, and is it more than a placeholder?"""

import ast
import re
import threading
import warnings

from redraft.errors import InputError
from redraft.graphs.code.stubs import is_placeholder, only_passes, stubs
from redraft.state.findings import CheckResult, Finding

_WARNING_FILTERS = threading.Lock()


def check_syntax(draft: str, task: str = "") -> CheckResult:
    try:
        tree = parse(draft)
    except SyntaxError as error:
        line = error.lineno or 1
        issue = f"Line {line} is not valid Python: {error.msg}"
        fix = "Reply with complete, valid Python."
        return CheckResult([Finding(issue, fix, source_line(draft, line), kind="syntax_error")])
    if all(map(is_placeholder, tree.body)):
        issue = "The draft is only a placeholder: it has no working code."
        return CheckResult([Finding(issue, "Write the whole solution.", kind="placeholder")])
    asked, findings = set(re.findall(r"\w+", task.lower())), []
    for name, function in stubs(tree).items():
        # Whether the task wants a body is a guess from its words. The critic can rule that it does not.
        if task and (function.name.lower() in asked or not only_passes(function)):
            issue, quote = f"`{name}` has no working code.", source_line(draft, function.lineno)
            findings.append(Finding(issue, "Write its body.", quote, kind="placeholder", subject=name, suspicion=True))
    return CheckResult(findings)


def parse_tests(source: str, name: str) -> None:
    """Raise `InputError` unless `source`, the text of the file called `name`, is Python."""
    try:
        parse(source)
    except SyntaxError as error:
        raise InputError(f"{name} line {error.lineno or 1} is not valid Python: {error.msg}") from None


def normalise(source: str) -> str:
    """Read source text as Python reads a file."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def source_line(source: str, number: int) -> str:
    return "".join(normalise(source).split("\n")[number - 1 : number]).strip()[:200]


def parse(source: str) -> ast.Module:
    source = normalise(source)
    try:
        with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
            # Only the compiler rejects the likes of `return` outside a function.
            compile(source, "<source>", "exec", dont_inherit=True)
            return ast.parse(source)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "it is nested too deeply") from None
