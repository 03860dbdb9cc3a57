"""Reviews the tool calls that an agent made for a draft."""

import json
from collections.abc import Iterator, Sequence

from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import EFFICIENCY, MISSING_CALL, WRONG_CALL, ToolCall

CALL_CHARS = 200


def tool_use(
    *,
    required: Sequence[str] = (),
    allowed: Sequence[str] | None = None,
    order: Sequence[str] = (),
    min_efficiency: float = 0,
) -> Check:
    """Finds redundant, failed and wrong calls.

    Each `required` tool must succeed. No tool outside `allowed` may be called. A tool in `order` may be called only
    after those before it have succeeded. Efficiency is the share of calls that were of use; waste only advises,
    unless it takes the efficiency under `min_efficiency`.
    """
    if any(isinstance(names, str) for names in (required, allowed, order)):
        raise InputError('Give the names of tools as a list, such as required=["search"].')
    if allowed is not None and (barred := {*required, *order} - set(allowed)):
        raise InputError(f"The tool {min(barred)} is expected but not allowed. Add it to allowed.")
    if not 0 <= min_efficiency <= 1:
        raise InputError(f"min_efficiency is {min_efficiency}. Give a share from 0 to 1.")

    def run(draft: str, tool_calls: list[ToolCall]) -> CheckResult:
        faults = [_fault(index, tool_calls, allowed, order) for index in range(len(tool_calls))]
        useful = [call for call, fault in zip(tool_calls, faults, strict=True) if not fault]
        efficiency = len(useful) / len(tool_calls) if tool_calls else 1.0
        succeeded = {call["name"] for call in tool_calls if not _failed(call)}
        missing = [name for name in required if name not in succeeded]
        better = list(_better_sequence(useful, tool_calls, missing, order))

        findings = list(dict.fromkeys(filter(None, faults)))
        findings += [
            Finding(f"{name} had to be called, and no call to it succeeded.", kind=MISSING_CALL) for name in missing
        ]
        if efficiency < min_efficiency:
            issue = f"Only {len(useful)} of {len(tool_calls)} tool calls were of use."
            findings.append(Finding(issue, f"Call only: {'; '.join(better)}", kind=EFFICIENCY, subject="efficiency"))
        if not tool_calls and not missing:
            findings.append(Finding("No tool was called for this draft.", severity="advisory", kind="no_calls"))
        calls = [
            {"call": _shown(call), "verdict": fault.kind if fault else "useful"}
            for call, fault in zip(tool_calls, faults, strict=True)
        ]
        review = {"efficiency": round(efficiency, 3), "calls": calls, "better_sequence": better}
        # The critic is shown an agent's results with or without this check, so they are not repeated here.
        evidence = "\n".join(f"Tool call {n}: {row['call']}: {row['verdict']}" for n, row in enumerate(calls, 1))
        return CheckResult(findings, evidence=evidence, details={"tool_use": review})

    return Check("tool_use", run)


def _fault(index: int, calls: list[ToolCall], allowed: Sequence[str] | None, order: Sequence[str]) -> Finding | None:
    call, earlier, later = calls[index], calls[:index], calls[index + 1 :]
    name, shown = call["name"], _shown(call)
    if allowed is not None and name not in allowed:
        return Finding(f"{shown} uses a tool that is not allowed.", f"Use: {', '.join(allowed)}.", kind=WRONG_CALL)
    done = {past["name"] for past in earlier if not _failed(past)}
    if name in order and (skipped := [first for first in order[: order.index(name)] if first not in done]):
        return Finding(f"{shown} came before {skipped[0]}.", f"Order: {', '.join(order)}.", kind=WRONG_CALL)
    if _failed(call):
        issue = f"{shown} failed: {' '.join(call['result'].split())[:CALL_CHARS] or 'it has no result'}"
        if any(after["name"] == name and not _failed(after) for after in later):
            return Finding(issue, severity="advisory", kind="failed_call")
        # The answer may rightly say that it failed, or rest on another tool.
        return Finding(issue, "Correct the call, or say that it failed.", kind="failed_call", disputable=True)
    if call in earlier:  # With another result it was not redundant: think of polling.
        return Finding(f"{shown} was repeated, with the same result.", severity="advisory", kind="redundant_call")
    return None


def _better_sequence(
    useful: list[ToolCall], calls: list[ToolCall], missing: list[str], order: Sequence[str]
) -> Iterator[str]:
    """The calls that were of use, then those still owed. A call that only came too early keeps its arguments."""
    yield from map(_shown, useful)
    sound = {call["name"]: _shown(call) for call in calls if not _failed(call)}
    last = max((index for index, name in enumerate(order) if name in sound or name in missing), default=-1)
    for name in dict.fromkeys([*order[: last + 1], *missing]):
        if all(call["name"] != name for call in useful):
            yield sound.get(name, f"{name}(...)")


def _failed(call: ToolCall) -> bool:
    """Many tools return their error as text."""
    return call["failed"] or call["result"].lstrip().lower().startswith("error:")


def _shown(call: ToolCall) -> str:
    return f"{call['name']}({json.dumps(call['args'], ensure_ascii=False, sort_keys=True)[:CALL_CHARS]})"
