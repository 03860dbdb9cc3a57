"""What a check says about a draft."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from redraft.errors import InputError

Severity = Literal["blocking", "advisory"]


@dataclass(frozen=True)
class Finding:
    """One fault in a draft. The producer reads `issue`, `fix` and `quote`."""

    issue: str
    fix: str = ""
    quote: str = ""
    severity: Severity = "blocking"
    kind: str = ""
    """The sort of fault, such as `fan_out`. Waivers and lessons go by it."""
    subject: str = ""
    """What is at fault, such as a test's name. With it, a reworded finding is still the same finding."""
    disputable: bool = False
    """The pattern is proven but may be intended, so the critic can waive it if the producer objects."""
    suspicion: bool = False
    """Code cannot prove it, so the critic must rule on it at once. With no critic, it blocks."""

    def __post_init__(self) -> None:
        # A misspelt severity would otherwise not block.
        if self.severity not in ("blocking", "advisory"):
            raise ValueError(f"severity is {self.severity!r}. Use 'blocking' or 'advisory'")


@dataclass(frozen=True)
class CheckResult:
    """A check's findings, with its evidence. It passes when no finding blocks."""

    findings: Sequence[Finding] = ()
    share: float | None = None
    """How much of the check the draft satisfied, from 0 to 1. It ranks drafts, and never decides a pass."""
    evidence: str = ""
    """Shown to the critic, fenced as data."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON values for the report's `details`. No model sees them."""
    repair: str | None = None
    """The whole draft, mended without a model. It is judged as the next iteration."""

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
