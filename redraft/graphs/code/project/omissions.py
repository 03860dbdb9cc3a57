"""Signs that an edit left out a part of a file. Tests may not cover that part, and the task may intend it."""

import ast
import re
from collections.abc import Iterator

from redraft.checks.wholeness import doubts
from redraft.graphs.code.stubs import definitions, stubs
from redraft.graphs.code.syntax import parse
from redraft.state.findings import Finding

LINES_LOST = 20
"""A file that loses this many lines, and over half of itself, may have been cut short."""

_DOTS = re.compile(r"\s*(?:(?:#|//|/\*|<!--) ?(?:\.\.\.|…).*|…)")
_WRITE_ALL = "Keep every part of the file that the task does not change."


def added_lines(before: str | None, after: str) -> list[str]:
    old = set((before or "").splitlines())
    return [line for line in after.splitlines() if line not in old]


def omissions(path: str, before: str | None, after: str) -> Iterator[Finding]:
    added = added_lines(before, after)
    marks = [doubt.quote for doubt in doubts("\n".join(added), prose=False) if doubt.kind == "elision"]
    for mark in [*marks, *filter(_DOTS.fullmatch, added)][:1]:
        yield _doubt(f"The draft may leave out a part of {path}.", mark.strip())
    old, new = len((before or "").splitlines()), len(after.splitlines())
    if path.endswith(".py") and (found := list(_in_python(path, before or "", after))):
        yield from found
    elif old - new >= max(LINES_LOST, new):
        yield _doubt(f"{path} goes from {old} lines to {new}.")


def _in_python(path: str, before: str, after: str) -> Iterator[Finding]:
    try:
        old = parse(before)
    except SyntaxError:
        old = ast.Module([], [])
    try:
        new = parse(after)
    except SyntaxError as error:
        if old.body:  # Not a proof, since the project's Python may be newer than this one.
            issue = f"Line {error.lineno} of {path} is no longer valid Python: {error.msg}"
            yield Finding(issue, "Write valid Python.", kind="syntax_error", suspicion=True)
        return
    if emptied := sorted(stubs(new).keys() - stubs(old).keys()):
        yield _doubt(f"In {path}, the draft leaves these without a body: {', '.join(emptied)}.")
    imported = {alias.asname or alias.name for alias in ast.walk(new) if isinstance(alias, ast.alias)}
    gone = definitions(old).keys() - definitions(new).keys()
    # A private helper that nothing uses any more is the draft's to remove.
    if lost := sorted(n for n in gone if n.partition(".")[0] not in imported and not re.search(r"(?:^|\.)_(?!_)", n)):
        yield _doubt(f"The draft removes these from {path}: {', '.join(lost)}.")


def _doubt(issue: str, quote: str = "") -> Finding:
    return Finding(issue, _WRITE_ALL, quote[:200], kind="elision", suspicion=True)
