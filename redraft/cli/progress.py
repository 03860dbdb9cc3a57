"""Shows a run's iterations as they happen, and its result."""

import difflib
import json
from collections.abc import Mapping
from typing import Any

from redraft.cli.terminal import PROVIDER_FAILED, UNVERIFIED, VERIFIED, put, say
from redraft.graphs.launch import Launch
from redraft.state.report import CRITIC, CheckRecord, FindingRecord, Report, Usage, blockers

LINES_SHOWN = 30
FINDINGS_SHOWN = 5

_MARKS = {"passed": "✓", "failed": "✗", "error": "!", "not_run": "·"}
_ORIGINS = {"first": "first draft", "given": "your draft", "fresh": "fresh draft", "edited": "edited draft"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


class Progress:
    def __init__(self) -> None:
        self._previous: str | None = None
        self._parts: dict[int, str] = {}

    def parts_so_far(self) -> str:
        """The latest draft of each part of a long job, which no checkpoint holds until all are done."""
        return "\n\n".join(draft for _, draft in sorted(self._parts.items()))

    def show(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": "prepare", "run_id": run_id}:
                say(f"run {run_id}", "dim")
            case {"event": "producer", "draft": str(draft), "origin": origin, "iteration": iteration}:
                say(f"iteration {iteration}: {_ORIGINS.get(origin, origin)}", "bold")
                self._show_draft(draft)
            case {"event": "checks", "checks": checks, "findings": findings}:
                _show_outcomes([check for check in checks if check["name"] != CRITIC], findings)
            case {"event": "critic", "checks": checks, "findings": findings, "score": score}:
                ran = [check for check in checks if check["name"] == CRITIC and check["outcome"] != "not_run"]
                suffix = "" if score is None else f" (score {score:g})"
                ruled = [finding for finding in findings if finding["check"] == CRITIC or finding.get("waived")]
                _show_outcomes(ran, ruled, suffix)
            case {"event": "detect_stall", "stall": str(stall)}:
                say(f"  {stall}", "yellow")
            case {"event": "inner", "part": int(part), "step": {"event": "producer", "draft": str(draft)}}:
                self._parts[part] = draft
            case {"event": "note", "text": text}:
                say(text, "dim")

    def _show_draft(self, draft: str) -> None:
        lines = draft.splitlines()
        if self._previous is not None:
            lines = list(difflib.unified_diff(self._previous.splitlines(), lines, lineterm="", n=1))[2:]
        for line in lines[:LINES_SHOWN]:
            say(f"    {line[:300]}".rstrip(), "dim" if self._previous is None else _DIFF_STYLES.get(line[:1], ""))
        if len(lines) > LINES_SHOWN:
            say(f"    ... {len(lines) - LINES_SHOWN} more lines", "dim")
        self._previous = draft


def _show_outcomes(checks: list[CheckRecord], findings: list[FindingRecord], suffix: str = "") -> None:
    if checks:
        marks = "  ".join(f"{_mark(check, findings)} {check['name']}" for check in checks)
        say(f"  {marks}{suffix}", "green" if all(check["outcome"] == "passed" for check in checks) else "red")
    _show_findings(findings)


def _mark(check: CheckRecord, findings: list[FindingRecord]) -> str:
    """A check that only suspects something has not failed yet."""
    faults = [finding for finding in blockers(findings) if finding["check"] == check["name"]]
    return "?" if faults and all(fault.get("suspicion") for fault in faults) else _MARKS[check["outcome"]]


def _show_findings(findings: list[FindingRecord]) -> None:
    for finding in sorted(findings, key=lambda f: f["severity"] != "blocking")[:FINDINGS_SHOWN]:
        label = "advisory: " if finding["severity"] != "blocking" and not finding.get("waived") else ""
        say(f"  - {label}{described(finding, 600)}".replace("\n", "\n    "))
    if len(findings) > FINDINGS_SHOWN:
        say(f"  - and {len(findings) - FINDINGS_SHOWN} more")


def described(finding: Mapping[str, Any], longest: int | None = None) -> str:
    """Its issue, with how far it stands and which critics of a panel raised it. Older reports lack those keys."""
    label = "waived: " if finding.get("waived") else "suspected: " if finding.get("suspicion") else ""
    critics = f" (raised by {', '.join(finding['raised_by'])})" if finding.get("raised_by") else ""
    return f"{label}{finding['issue'][:longest]}{critics}"


def caveats(report: Report) -> list[str]:
    """A report that the first release stored has only warnings."""
    return report.get("caveats", report["warnings"])


def show_result(report: Report, launch: Launch, *, as_json: bool) -> None:
    if report["error"]:
        say(f"error: {report['error']}", "red")
    if exit_code(report) != PROVIDER_FAILED:
        say(summary(report), "bold green" if report["status"] == "verified" else "bold yellow")
        notes = "\n".join(caveats(report))
        _show_findings([finding for finding in report["findings"] if finding["issue"] not in notes])
    for caveat in caveats(report):
        say(f"note: {caveat}", "yellow")
    if as_json:
        put(json.dumps(report))
    elif report["output"]:
        put(report["output"], verbatim=launch.verbatim)
        if explanation := launch.explain(report):
            say(explanation)


def summary(report: Report) -> str:
    best = report["best_iteration"]
    if report["status"] == "verified":
        alone = "" if any(check["kind"] == "model" for check in report["checks"]) else ", on objective checks alone"
        verdict = f"verified at iteration {best}{alone}"
    elif report["stop_reason"] == "unanswerable":
        verdict = "unanswerable: the task cannot be done with what was given, so there is no output"
    else:
        draft = f"the best draft is from iteration {best}" if report["iterations"] else "no whole draft"
        verdict = f"unverified: review before trusting ({report['stop_reason']}; {draft})"
    return f"{verdict}. {spending(report['usage'])}"


def spending(usage: Usage) -> str:
    spent = [f"{usage['calls']} call{'s' * (usage['calls'] != 1)}"]
    spent += [f"{usage['input_tokens'] + usage['output_tokens']:,} tokens"]
    spent += [f"${usage['cost']:.4f}"] if usage["cost"] else []
    return f"{', '.join(spent)}, {usage['seconds']:.1f} s"


def exit_code(report: Report) -> int:
    if report["status"] == "verified":
        return VERIFIED
    return PROVIDER_FAILED if report["stop_reason"] == "error" and not report["iterations"] else UNVERIFIED
