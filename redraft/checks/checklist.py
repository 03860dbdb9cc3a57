"""A draft's record as a checklist: one row for each thing that had to hold, exceptions first."""

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict

from redraft.state.report import CRITIC, FindingRecord, Iteration, Ruling, blockers

Outcome = Literal["failed", "not_judged", "passed"]
_ORDER: list[Outcome] = ["failed", "not_judged", "passed"]


class Row(TypedDict):
    id: str
    text: str
    by: Literal["code", "critic"]
    outcome: Outcome
    issue: str
    quote: str
    fix: str


def code_row(draft: Iteration, check: str, text: str, subject: str | None = None) -> Row:
    """What a check found: on the whole, or on one `subject`."""
    faults = [f for f in blockers(draft["findings"]) if f["check"] == check and subject in (None, f["subject"])]
    if _outcome(draft, check) not in ("passed", "failed"):
        return _row(check, text, "code", "not_judged")
    return _row(check, text, "code", "failed", faults[0]) if faults else _row(check, text, "code", "passed")


def critic_row(draft: Iteration, name: str, text: str) -> Row:
    ruling = next((ruling for ruling in draft["rulings"] if ruling["id"] == name), None)
    if ruling:
        return _row(name, text, "critic", "passed" if ruling["passed"] else "failed", ruling)
    # A sentinel verdict has no rulings: its OK covers every criterion, and its critique none in particular.
    return _row(name, text, "critic", "passed" if _outcome(draft, CRITIC) == "passed" else "not_judged")


def checklist(draft: Iteration, rows: Sequence[Row]) -> list[Row]:
    """The rows, and one for each blocker that they leave out, so that the exceptions are all there is to read."""
    listed = {row["id"] for row in rows if row["outcome"] == "failed"}
    others = [
        _row(name, "", "critic" if finding["check"] == CRITIC else "code", "failed", finding)
        for finding in blockers(draft["findings"])
        if (name := (finding["check"] == CRITIC and finding["subject"]) or finding["check"]) not in listed
    ]
    return sorted([*rows, *others], key=lambda row: _ORDER.index(row["outcome"]))


def exceptions(rows: Sequence[Row]) -> str:
    """The checklist in a few lines, for a terminal."""
    lines = [f"{sum(row['outcome'] == 'passed' for row in rows)} of {len(rows)} on the checklist passed."]
    for row in rows:
        if row["outcome"] != "passed":
            quote = row["quote"] and f' <- "{row["quote"]}"'
            lines.append(f"  {row['outcome'].replace('_', ' ')}: {row['id']}: {row['text'] or row['issue']}{quote}")
    return "\n".join(lines) if rows else ""


def _outcome(draft: Iteration, name: str) -> str:
    return next((check["outcome"] for check in draft["checks"] if check["name"] == name), "not_run")


def _row(
    name: str, text: str, by: Literal["code", "critic"], outcome: Outcome, said: FindingRecord | Ruling | None = None
) -> Row:
    issue, quote, fix = (said["issue"], said["quote"], said["fix"]) if said else ("", "", "")
    return {"id": name, "text": text, "by": by, "outcome": outcome, "issue": issue, "quote": quote, "fix": fix}
