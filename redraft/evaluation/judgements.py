"""What became of each draft in a calibration, and the rates that follow."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Any, Literal

from typing_extensions import TypedDict

from redraft.evaluation.intervals import Rate, difference, rate
from redraft.state.report import Report, Usage, add_usage, blockers, new_iteration, no_usage

Outcome = Literal["caught", "missed", "passed", "false alarm", "undecided"]


class Judgement(TypedDict):
    row: int
    kind: str | None
    """Of the defect. A good draft has none."""
    planted: bool
    unconfirmed: bool
    """It was planted, and there was no gold to show that it is a defect."""
    outcome: Outcome
    checks: dict[str, str]
    critics: dict[str, str]
    """The outcome with each critic of a panel."""
    spent: dict[str, Usage]
    said: str
    draft: str


def judgement(row: int, report: Report, kind: str | None, *, planted: bool, unconfirmed: bool) -> Judgement:
    """A check that crashed, or a critic that gave no verdict, has caught nothing."""
    checks: dict[str, str] = {check["name"]: check["outcome"] for check in report["checks"]}
    outcome: Outcome = "undecided"
    if report["status"] == "verified":
        outcome = "missed" if kind else "passed"
    elif "failed" in checks.values():
        outcome = "caught" if kind else "false alarm"
    judged = report["iterations"][0] if report["iterations"] else new_iteration("", "given")
    issues = [finding["issue"] for finding in blockers(report["findings"])]
    return {
        "row": row,
        "kind": kind,
        "planted": planted,
        "unconfirmed": unconfirmed,
        "outcome": outcome,
        "checks": checks,
        "critics": {f"critic: {review['critic']}": review["outcome"] for review in judged.get("reviews", ())},
        "spent": judged.get("spent", {}),
        "said": issues[0] if issues else report["stop_reason"] if outcome == "undecided" else "",
        "draft": report["output"],
    }


def figures(judgements: Sequence[Judgement]) -> dict[str, Any]:
    outcomes = Counter(each["outcome"] for each in judgements)
    bad = [each for each in judgements if each["outcome"] in ("caught", "missed")]
    kinds = sorted({each["kind"] or "" for each in bad})
    layers = dict.fromkeys(
        name for each in sorted(judgements, key=lambda j: -len(j["checks"])) for name in _layers(each)
    )
    return {
        "catch_rate": rate(outcomes["caught"], len(bad)),
        "false_alarm_rate": rate(outcomes["false alarm"], outcomes["false alarm"] + outcomes["passed"]),
        "undecided": outcomes["undecided"],
        "unconfirmed": sum(each["unconfirmed"] and each["outcome"] == "missed" for each in bad),
        "by_kind": {kind: _of_kind([each for each in bad if each["kind"] == kind]) for kind in kinds},
        "by_layer": {name: _of_layer(name, judgements) for name in layers},
    }


def _layers(judged: Judgement) -> dict[str, str]:
    return judged["checks"] | judged["critics"]


def _of_kind(bad: Sequence[Judgement]) -> dict[str, Any]:
    catchers = (next((name for name, outcome in each["checks"].items() if outcome == "failed"), None) for each in bad)
    first_caught_by = Counter(filter(None, catchers))
    return {"catch_rate": rate(first_caught_by.total(), len(bad)), "caught_by": dict(first_caught_by.most_common())}


def _of_layer(name: str, judgements: Sequence[Judgement]) -> dict[str, Any]:
    """Of the drafts that reached it: the critic sees only those that passed the checks."""

    def objections(*, bad: bool) -> Rate | None:
        outcomes = Counter(_layers(each).get(name) for each in judgements if bool(each["kind"]) == bad)
        return rate(outcomes["failed"], outcomes["failed"] + outcomes["passed"])

    caught, alarms = objections(bad=True), objections(bad=False)
    edge = difference(caught, alarms) if caught and alarms else None
    spent = [each["spent"][name] for each in judgements if name in each["spent"]]
    total = reduce(add_usage, spent, no_usage())
    return {
        "calls": total["calls"],
        "tokens": total["input_tokens"] + total["output_tokens"],
        "cost": total["cost"],
        "catch_rate": caught,
        "false_alarm_rate": alarms,
        "errors": sum(_layers(each).get(name) == "error" for each in judgements),
        "edge": edge,
        "better_than_chance": edge["low"] > 0 if edge else None,
    }
