"""The shape of a check."""

import inspect
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from redraft.errors import InputError
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import CRITIC, REPLY, WHOLE_DRAFT


@dataclass(frozen=True)
class Check:
    """A function of the draft, with a name.

    Args:
        name: What the report calls the check.
        run: It returns `None` to pass, a string that names the fault, a `Finding`, a list of those, or a
            `CheckResult`. It may be async. Beside the draft, it may take `inputs` (the run's inputs), `tool_calls` (an
            agent's calls for this draft), `value` (the parsed answer, if it is typed) and `iterations`
            (the run's records so far, with this draft's last).
        gate: Whether the later checks are skipped when this one fails.
    """

    name: str
    run: Callable[..., Any]
    gate: bool = False


CheckLike: TypeAlias = Check | Callable[..., Any]


def named(checks: Iterable[CheckLike], reserved: Iterable[str] = ()) -> list[Check]:
    """Each as a `Check`, under a name that no other has."""
    taken, result = {CRITIC, REPLY, WHOLE_DRAFT, *reserved}, []
    for given in checks:
        check = given if isinstance(given, Check) else _from_function(given)
        name, copies = check.name, 1
        while name in taken:
            copies += 1
            name = f"{check.name}_{copies}"
        taken.add(name)
        result.append(replace(check, name=name))
    return result


def bound(check: Check, draft: str, **available: Any) -> Callable[[], Any]:
    """The check's function, given the draft and whatever else it asks for by name."""
    try:
        wanted = list(inspect.signature(check.run).parameters)[1:]
    except ValueError:  # Some built-ins have no signature.
        wanted = []
    return partial(check.run, draft, **{name: available[name] for name in wanted if name in available})


def as_result(value: Any) -> CheckResult:
    """Anything unclear is an error: `False` or an empty string must never be read as a pass."""
    if value is None:
        return CheckResult()
    result = value if isinstance(value, CheckResult) else None
    items = result.findings if result else value if isinstance(value, list | tuple) else [value]
    for item in items:
        if not (isinstance(item, Finding) or (isinstance(item, str) and item.strip())):
            raise TypeError(f"it returned {item!r:.60}. Return None to pass, or a string that names the fault")
    findings = [Finding(item) if isinstance(item, str) else item for item in items]
    if not result:
        return CheckResult(findings)
    return replace(result, findings=findings, details=json.loads(json.dumps(dict(result.details), default=str)))


def _from_function(function: object) -> Check:
    if not callable(function):
        raise InputError(f"{function!r:.60} is not a check. Give a function of the draft, or use criteria for text.")
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return Check("check" if name == "<lambda>" else name, function)
