"""Ruff's real errors: code that fails, or cannot mean what it says. Never style."""

import ast
import json
import re
import subprocess
import sys
from importlib import import_module
from typing import Any

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from redraft.graphs.code.syntax import normalise, parse, source_line
from redraft.state.findings import CheckResult, Finding

MAX_FINDINGS = 5

_RULES = (
    *("F821", "F822", "F823"),  # Undefined names.
    *("F501", "F502", "F503", "F505", "F506", "F507", "F508", "F509", "F521", "F524", "F525"),  # Formatting.
    *("F631", "F633", "F634"),  # Always true, or Python 2.
    *("PLE0100", "PLE0101", "PLE0302", "PLE1132", "PLE1205", "PLE1206", "B002", "B016", "B030"),
)
# Only names whose home is beyond doubt.
_MODULES = {
    *(
        "array",
        "asyncio",
        "base64",
        "bisect",
        "calendar",
        "cmath",
        "collections",
        "contextlib",
        "copy",
        "csv",
    ),
    *("dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "hashlib", "heapq", "io"),
    *("itertools", "json", "logging", "math", "operator", "os", "pathlib", "random", "re", "statistics"),
    *("string", "struct", "sys", "textwrap", "threading", "time", "typing", "unicodedata", "uuid"),
}
_MEMBERS = {
    "abc": "ABC abstractmethod",
    "bisect": "bisect_left bisect_right insort",
    "collections": "ChainMap Counter OrderedDict defaultdict deque namedtuple",
    "copy": "deepcopy",
    "dataclasses": "dataclass",
    "datetime": "timedelta",
    "decimal": "Decimal",
    "enum": "Enum IntEnum",
    "fractions": "Fraction",
    "functools": "cmp_to_key lru_cache partial reduce total_ordering wraps",
    "heapq": "heapify heappop heappush nlargest nsmallest",
    "itertools": "accumulate chain combinations groupby islice permutations zip_longest",
    "math": "ceil floor isqrt log10 log2 pi sqrt",
    "operator": "attrgetter itemgetter",
    "pathlib": "Path",
    "typing": "Any Callable Dict Iterable Iterator List Literal Optional Sequence Set Tuple Union",
}


def check_lint(draft: str) -> CheckResult:
    draft = normalise(draft)
    findings: dict[str, Finding] = {}
    imports = set()
    for error in _ruff(draft):
        code, message, line = error["code"], error["message"], error["location"]["row"]
        undefined = re.match(r"Undefined name `(\w+)`", message) if code == "F821" else None
        fix = "Define or import it." if undefined else ""
        if undefined and (statement := _import_for(undefined[1], draft)):
            imports.add(statement)
            fix = f"Add `{statement}`."
        kind = "undefined_name" if undefined else "lint_error"
        issue = f"Line {line}: {message[:200]} ({code})"
        findings.setdefault(message, Finding(issue, fix, source_line(draft, line), kind=kind, subject=message))
    repair = _with_imports(draft, sorted(imports)) if imports else None
    return CheckResult(list(findings.values())[:MAX_FINDINGS], repair=repair)


def _ruff(draft: str) -> list[dict[str, Any]]:
    command = [find_ruff_bin(), "check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero"]
    command += ["--select", ",".join(_RULES), "--target-version", "py{}{}".format(*sys.version_info)]
    command += ["--output-format", "json", "--stdin-filename", "solution.py", "-"]
    # No environment: RUFF_OUTPUT_FILE and its like would redirect the answer.
    done = subprocess.run(command, input=draft.encode(), capture_output=True, env={}, timeout=30, check=False)
    if done.returncode:
        raise RuntimeError(f"Ruff failed: {done.stderr.decode(errors='replace').strip()[:200]}")
    errors: list[dict[str, Any]] = json.loads(done.stdout)
    return errors


def _import_for(name: str, draft: str) -> str | None:
    if name in _MODULES:
        used = re.findall(rf"(?<![\w.]){name}\.(\w+)", draft)
        module = import_module(name)
        if used and all(hasattr(module, attribute) for attribute in used):
            return f"import {name}"
        if name == "datetime":
            return "from datetime import datetime"
    return next((f"from {home} import {name}" for home, names in _MEMBERS.items() if name in names.split()), None)


def _with_imports(draft: str, imports: list[str]) -> str:
    """Insert imports after whatever has to come first: a shebang, the docstring and `__future__`."""
    at = int(draft.startswith("#!"))
    for statement in parse(draft).body:
        match statement:
            case ast.Expr(value=ast.Constant(value=str())) | ast.ImportFrom(module="__future__"):
                at = statement.end_lineno or at
            case _:
                break
    lines = draft.split("\n")
    gap = [] if "".join(lines[at : at + 1]).startswith(("import ", "from ")) else [""]
    return "\n".join([*lines[:at], *imports, *gap, *lines[at:]])
