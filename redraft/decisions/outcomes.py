"""Writes what a check or the critic said into a draft's record."""

from collections.abc import Sequence

from redraft.decisions.ranking import digest, was_checked
from redraft.decisions.verdicts import Verdict
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import (
    CRITIC,
    REPLY,
    CheckRecord,
    FindingRecord,
    Iteration,
    Outcome,
    blockers,
    new_iteration,
    recorded,
)

DISPUTE = "dispute:"
"""Starts the id of a criterion that asks whether a disputed finding is intended."""


def not_run(name: str) -> CheckRecord:
    return {"name": name, "kind": "model" if name == CRITIC else "objective", "outcome": "not_run", "share": 0.0}


def unchecked(iteration: Iteration, names: Sequence[str]) -> Iteration:
    """The record that the checks start from. What is known of this very text stands until a check says otherwise."""
    if was_checked(iteration):
        return {**iteration, "evidence": ""}
    return {
        **new_iteration(iteration["draft"], iteration["origin"]),
        "notes": iteration["notes"],
        "dispute": iteration["dispute"],
        "tool_calls": iteration["tool_calls"],
        "digest": digest(iteration["draft"]),
        "checks": [*(check for check in iteration["checks"] if check["name"] == REPLY), *map(not_run, names)],
        "findings": [finding for finding in iteration["findings"] if finding["check"] == REPLY],
    }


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


def with_error(iteration: Iteration, name: str, issue: str) -> Iteration:
    return with_result(iteration, name, CheckResult([Finding(issue, kind="error")]), "error")


def ready_for_critic(iteration: Iteration) -> bool:
    """It passed the objective checks, or failed them only on points that the producer may and does dispute."""
    if not any(check["name"] == CRITIC and check["outcome"] == "not_run" for check in iteration["checks"]):
        return False
    open_points = blockers(iteration["findings"])
    outcomes = {check["outcome"] for check in iteration["checks"] if check["kind"] == "objective"}
    if not open_points:
        return outcomes <= {"passed"}
    arguable = all(f.get("suspicion") or (f["disputable"] and iteration["dispute"]) for f in open_points)
    return arguable and outcomes <= {"passed", "failed"}


def with_verdict(iteration: Iteration, verdict: Verdict) -> Iteration:
    upheld = [r["id"] for r in verdict.rulings if r["id"].startswith(DISPUTE) and r["passed"]]
    disputed = blockers(iteration["findings"])
    iteration = _waive(iteration, [disputed[int(name.removeprefix(DISPUTE))] for name in upheld])
    return {
        **with_result(iteration, CRITIC, CheckResult(verdict.findings, verdict.share)),
        "rulings": [*iteration["rulings"], *verdict.rulings],
        "score": iteration["score"] if verdict.score is None else verdict.score,
        "strengths": verdict.strengths,
        "alternative": verdict.alternative,
    }


def _waive(iteration: Iteration, waived: Sequence[FindingRecord]) -> Iteration:
    findings: list[FindingRecord] = [
        {**finding, "severity": "advisory", "waived": True} if finding in waived else finding
        for finding in iteration["findings"]
    ]
    cleared = {f["check"] for f in waived} - {f["check"] for f in blockers(findings)}
    checks: list[CheckRecord] = [
        {**check, "outcome": "passed", "share": 1.0} if check["name"] in cleared else check
        for check in iteration["checks"]
    ]
    return {**iteration, "findings": findings, "checks": checks}
