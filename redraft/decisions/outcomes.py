"""Writes what a check or the critic said into a draft's record."""

from collections.abc import Sequence
from typing import Literal

from redraft.decisions.ranking import digest, was_checked
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import (
    CRITIC,
    REPLY,
    SECOND_OPINION,
    UNANSWERABLE,
    CheckRecord,
    FindingRecord,
    Iteration,
    Outcome,
    Usage,
    blockers,
    new_iteration,
    recorded,
)


def not_run(name: str) -> CheckRecord:
    kind: Literal["objective", "model"] = "model" if name in (CRITIC, SECOND_OPINION) else "objective"
    return {"name": name, "kind": kind, "outcome": "not_run", "share": 0.0}


def unchecked(iteration: Iteration, names: Sequence[str]) -> Iteration:
    """The record that the checks start from. What is known of this very text stands until a check says otherwise."""
    if was_checked(iteration):
        return {**iteration, "evidence": ""}
    blank: Iteration = {
        **new_iteration(iteration["draft"], iteration["origin"]),
        "notes": iteration["notes"],
        "dispute": iteration["dispute"],
        "tool_calls": iteration["tool_calls"],
        "digest": digest(iteration["draft"]),
        "checks": [*(check for check in iteration["checks"] if check["name"] == REPLY), *map(not_run, names)],
        "findings": [finding for finding in iteration["findings"] if finding["check"] == REPLY],
    }
    return {**blank, "type_name": iteration["type_name"]} if "type_name" in iteration else blank


def with_result(iteration: Iteration, name: str, result: CheckResult, outcome: Outcome | None = None) -> Iteration:
    share = float(result.passed) if result.share is None else result.share
    record: CheckRecord = {**not_run(name), "outcome": outcome or ("passed" if result.passed else "failed")}
    record["share"] = share
    checks = [record if check["name"] == name else check for check in iteration["checks"]]
    others = [f for f in iteration["findings"] if f["check"] != name or name == CRITIC]
    offered = result.repair if not result.passed and result.repair != iteration["draft"] else None
    return {
        **iteration,
        "checks": checks if record in checks else [record, *checks],
        "findings": [*others, *(recorded(finding, name) for finding in result.findings)],
        "evidence": "\n\n".join(filter(None, [iteration["evidence"], result.evidence])),
        "details": {**iteration["details"], **result.details},
        "repair": iteration["repair"] or offered,
    }


def with_error(iteration: Iteration, name: str, issue: str, kind: str = "error") -> Iteration:
    return with_result(iteration, name, CheckResult([Finding(issue, kind=kind)]), "error")


def with_usage(iteration: Iteration, name: str, usage: Usage) -> Iteration:
    """A check that called a model is not objective, whatever it is."""
    if not usage["calls"]:
        return iteration
    checks: list[CheckRecord] = [{**c, "kind": "model"} if c["name"] == name else c for c in iteration["checks"]]
    return {**iteration, "checks": checks, "spent": {**iteration.get("spent", {}), name: usage}}


def outcome_of(iteration: Iteration, name: str) -> Outcome | None:
    return next((check["outcome"] for check in iteration["checks"] if check["name"] == name), None)


def proofs(iteration: Iteration) -> list[FindingRecord]:
    """The blockers that do not wait for the critic's ruling."""
    return [f for f in blockers(iteration["findings"]) if not f.get("suspicion") or f["kind"] == UNANSWERABLE]


def declined(iteration: Iteration) -> str | None:
    """The reason, if the draft only says why the task cannot be done."""
    return next((f["issue"] for f in blockers(iteration["findings"]) if f["kind"] == UNANSWERABLE), None)


def ready_for_critic(iteration: Iteration) -> bool:
    """Every check has run, and what is open is only suspected, or is disputed by the producer."""
    if outcome_of(iteration, CRITIC) != "not_run":
        return False
    if declined(iteration):
        return True
    ran = all(check["outcome"] in ("passed", "failed") for check in iteration["checks"] if check["name"] != CRITIC)
    return ran and all(finding["disputable"] and iteration["dispute"] for finding in proofs(iteration))
