"""What a check says about a draft."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from redraft.errors import InputError

Severity = Literal["blocking", "advisory"]


@dataclass(frozen=True)
class Finding:
    """One fault in a draft.

    Args:
        issue: What is wrong. The producer reads it, with the `fix` and the `quote`.
        fix: What to change.
        quote: The words of the draft that are at fault.
        severity: A `"blocking"` finding fails the draft. An `"advisory"` one is a note, and goes into the `caveats`.
        kind: The sort of fault, such as `fan_out`. Waivers and lessons go by it.
        subject: What is at fault, such as a test's name. With it, a reworded finding is still the same finding.
        disputable: Whether the producer may object, so that the critic can waive the finding.
        suspicion: Whether code only suspects the fault. The critic must then rule on it. With no critic, it blocks.
    """

    issue: str
    fix: str = ""
    quote: str = ""
    severity: Severity = "blocking"
    kind: str = ""
    subject: str = ""
    disputable: bool = False
    suspicion: bool = False

    def __post_init__(self) -> None:
        # A misspelt severity would otherwise not block.
        if self.severity not in ("blocking", "advisory"):
            raise ValueError(f"severity is {self.severity!r}. Use 'blocking' or 'advisory'")


@dataclass(frozen=True)
class CheckResult:
    """A check's findings, with its evidence. It passes when no finding blocks.

    Args:
        findings: The faults and the notes.
        share: How much of the check the draft satisfied, from 0 to 1. It ranks drafts, and never decides a pass.
        evidence: Text that the critic is shown, fenced as data.
        details: JSON values for the report's `details`. No model sees them.
        repair: The whole draft, mended without a model. It is judged as the next iteration.
    """

    findings: Sequence[Finding] = ()
    share: float | None = None
    evidence: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    repair: str | None = None

    @property
    def passed(self) -> bool:
        return all(finding.severity != "blocking" for finding in self.findings)


@dataclass(frozen=True)
class Criterion:
    """Something that the critic must rule on. In `criteria=`, a plain string is a required criterion.

    Args:
        text: What must hold.
        required: If the critic fails a required criterion, the draft is not verified. An optional one only lowers the
            score. `None` lets the critic decide whether a failure is grave enough to block.
        weight: How much the criterion counts toward the score.
        id: The name that the report gives it, such as a clause's number. By default, its place in the list.
        proof: A text in which code must find the critic's quote, or a pass does not count.
    """

    text: str
    required: bool | None = True
    weight: float = 1
    _: KW_ONLY
    id: str = ""
    proof: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise InputError("One of the criteria is empty. Remove it, or say what must hold.")
        if not 0 < self.weight < math.inf:
            raise InputError(f"A criterion's weight is {self.weight}. Give a positive number.")
