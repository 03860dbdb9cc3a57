"""The report: plain JSON values, as checkpoints and callers get them."""

from typing import Any, Generic, Literal, NotRequired

from typing_extensions import TypedDict, TypeVar

from redraft.state.findings import Finding, Severity

VERSION = 1
CRITIC = "critic"
"""The name of the critic among a draft's checks."""
REPLY = "reply"
"""The name of the check that a cut-off, empty or refused reply fails."""

WHOLE_DRAFT = "whole_draft"
"""The name of the check that suspects a refusal, or a draft with a piece left out."""
SECOND_OPINION = "second_opinion"
UNAVAILABLE = "unavailable"
"""The kind of a finding which says that a check could not pass any draft."""
UNANSWERABLE = "unanswerable"
"""The kind of a finding which says that the draft only explains why the task cannot be done."""
MISSING_CALL, WRONG_CALL, EFFICIENCY = "missing_call", "wrong_call", "efficiency"
"""The kinds of a finding about an agent's tool calls, which no change to the text can mend."""

DetailsT = TypeVar("DetailsT", default=Any)

Status = Literal["verified", "unverified", "unchecked"]
Outcome = Literal["passed", "failed", "error", "not_run"]
Origin = Literal["first", "given", "revision", "fresh", "repair", "edited"]
StopReason = Literal[
    "passed",
    "max_iterations",
    "stalled",
    "oscillating",
    "time_budget",
    "token_budget",
    "cost_budget",
    "error",
    "human",
    "skipped",
    "unanswerable",
]


class Usage(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float


class FindingRecord(TypedDict):
    check: str
    severity: Severity
    issue: str
    fix: str
    quote: str
    kind: str
    subject: str
    disputable: bool
    suspicion: bool
    waived: bool
    """The critic ruled that it is no fault."""
    confirmed: NotRequired[bool]
    """The critic ruled that it is one."""
    raised_by: NotRequired[list[str]]
    """The critics that raised it."""


class CheckRecord(TypedDict):
    name: str
    kind: Literal["objective", "model"]
    outcome: Outcome
    share: float


class Ruling(TypedDict):
    """The critic's answer on one criterion. A `quote` that code could not confirm is left empty."""

    id: str
    criterion: str
    passed: bool
    blocking: bool
    issue: str
    fix: str
    quote: str


class ToolCall(TypedDict):
    name: str
    args: dict[str, Any]
    result: str
    failed: bool
    cut: NotRequired[bool]
    """Part of the arguments or of the result was left out for room."""


class Review(TypedDict):
    """What one critic of a panel said."""

    critic: str
    outcome: Outcome
    issues: list[str]
    rulings: list[Ruling]
    score: float | None
    strengths: str
    alternative: str


class Iteration(TypedDict):
    """One draft, and all that is known about it."""

    draft: str
    origin: Origin
    notes: str
    """What the producer said around the draft."""
    dispute: str
    tool_calls: list[ToolCall]
    checks: list[CheckRecord]
    digest: str
    """Of the text that the checks ran on, so that an edited checkpoint cannot inherit their outcome."""
    findings: list[FindingRecord]
    evidence: str
    details: dict[str, Any]
    repair: str | None
    rulings: list[Ruling]
    score: float | None
    strengths: str
    alternative: str
    candidates: list[dict[str, Any]]
    """The drafts that were written in parallel with this one and ranked lower."""
    usage: Usage
    seconds: float
    reviews: NotRequired[list[Review]]
    critic_tool_calls: NotRequired[list[ToolCall]]
    spent: NotRequired[dict[str, Usage]]
    """The usage of each check that called a model, by its name."""
    type_name: NotRequired[str]
    """The name of the type that an agent gave this answer in."""
    parts_passed: NotRequired[bool]
    """The critic has passed each part of it, so only what concerns the whole is left to rule on."""


class Report(TypedDict, Generic[DetailsT]):
    """What a run returns under `reflection`. It is generic in its graph's `details`."""

    status: Status
    stop_reason: StopReason
    output: str
    value: Any
    """The output as plain JSON values, when it is typed or is JSON by its recipe. Otherwise `None`."""
    findings: list[FindingRecord]
    checks: list[CheckRecord]
    iterations: list[Iteration]
    best_iteration: int | None
    usage: Usage
    details: DetailsT
    warnings: list[str]
    caveats: list[str]
    """All that the reader must know: the `warnings`, the checks' notes, and the doubts that the critic dismissed."""
    error: str | None
    graph: str
    """The graph's `name`."""
    recipe: str
    """The name of its recipe, such as `sql`."""
    language: NotRequired[str | None]
    """The language of the output, such as `sql`, or `None` for prose."""
    task: str
    models: dict[str, str]
    run_id: str
    version: int


def no_usage() -> Usage:
    return {"calls": 0, "input_tokens": 0, "output_tokens": 0, "cost": 0.0, "seconds": 0.0}


def add_usage(total: Usage, more: Usage, sign: int = 1) -> Usage:
    """Counts add up. `seconds` is a reading of the run's clock, so parallel steps do not count twice."""
    cost = None if total["cost"] is None or more["cost"] is None else total["cost"] + sign * more["cost"]
    return {
        "calls": total["calls"] + sign * more["calls"],
        "input_tokens": total["input_tokens"] + sign * more["input_tokens"],
        "output_tokens": total["output_tokens"] + sign * more["output_tokens"],
        "cost": cost,
        "seconds": max(total["seconds"], more["seconds"]),
    }


def new_iteration(draft: str, origin: Origin) -> Iteration:
    return {
        "draft": draft,
        "origin": origin,
        "notes": "",
        "dispute": "",
        "tool_calls": [],
        "checks": [],
        "digest": "",
        "findings": [],
        "evidence": "",
        "details": {},
        "repair": None,
        "rulings": [],
        "score": None,
        "strengths": "",
        "alternative": "",
        "candidates": [],
        "usage": no_usage(),
        "seconds": 0.0,
    }


def recorded(finding: Finding, check: str) -> FindingRecord:
    return {
        "check": check,
        "severity": finding.severity,
        "issue": finding.issue,
        "fix": finding.fix,
        "quote": finding.quote,
        "kind": finding.kind,
        "subject": finding.subject,
        "disputable": finding.disputable,
        "suspicion": finding.suspicion,
        "waived": False,
    }


def blockers(findings: list[FindingRecord]) -> list[FindingRecord]:
    return [finding for finding in findings if finding["severity"] == "blocking"]
