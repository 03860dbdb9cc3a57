"""Reads the critic's answer. Code, not the model, derives pass or fail."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field, StrictBool, ValidationError

from redraft.prompts.critic import SENTINEL
from redraft.state.findings import Criterion, Finding
from redraft.state.report import Ruling
from redraft.state.validation import first_problem

PROOF_WORDS = 3
UNPROVEN = "The critic passed this without a quote that could be confirmed: "
_TYPOGRAPHY = str.maketrans("‘’“”‐‑–—", "''\"\"----", "*_`")


class UnusableVerdict(ValueError):
    pass


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    share: float
    rulings: list[Ruling] = field(default_factory=list)
    score: float | None = None
    strengths: str = ""
    alternative: str = ""


class _Ruling(BaseModel):
    id: int
    passed: StrictBool
    blocking: StrictBool | None = None
    issue: str | None = None
    fix: str | None = None
    quote: str | None = None


class _Answer(BaseModel):
    criteria: list[_Ruling]
    score: float = Field(ge=0, le=1, allow_inf_nan=False)
    strengths: str | list[str] | None = None
    alternative: str | None = None


def read_sentinel(text: str) -> Verdict:
    if not text.strip():
        raise UnusableVerdict("It was empty.")
    return Verdict([], 1.0) if text.strip() == SENTINEL else Verdict([Finding(text.strip())], 0.0)


def read_structured(text: str, criteria: Sequence[Criterion], draft: str, target: float | None) -> Verdict:
    answer = _parse(text)
    numbers = set(range(1, len(criteria) + 1))
    if missing := numbers - {ruling.id for ruling in answer.criteria}:
        raise UnusableVerdict(f"It has no ruling on criteria {', '.join(map(str, sorted(missing)))}.")
    # Of two rulings on one criterion the harsher stands, and a fault outside the criteria still counts.
    harshest = {r.id: r for r in sorted(answer.criteria, key=lambda r: (_blocks(r), not r.passed))}
    rulings = [
        _confirmed(given, criteria[number - 1] if number in numbers else Criterion("Another fault.", None), draft)
        for number, given in sorted(harshest.items(), key=lambda item: (item[0] not in numbers, item[0]))
    ]
    cited = {criterion.id for criterion in criteria if criterion.required and criterion.id}
    findings = [_finding(ruling, cite=ruling["id"] in cited) for ruling in rulings if not ruling["passed"]]
    if target is not None and answer.score < target:
        issue = f"The critic scored it {answer.score:g}, under the target of {target:g}."
        findings.append(Finding(issue, answer.alternative or "", kind="target_score", subject="score"))
    strengths = " ".join(answer.strengths) if isinstance(answer.strengths, list) else answer.strengths
    share = sum(ruling["passed"] for ruling in rulings) / len(rulings)
    return Verdict(findings, share, rulings, answer.score, strengths or "", answer.alternative or "")


def quoted_in(quote: str, text: str) -> bool:
    """Whole words, through letter case, line wraps, typographic marks and emphasis."""
    words = _plain(quote).strip("\"'.… ")
    edges = (r"(?<![a-z0-9])" if words[:1].isalnum() else "", r"(?![a-z0-9])" if words[-1:].isalnum() else "")
    # The plain search goes first: the pattern is slow on a long quote that nearly matches.
    return bool(words) and words in (plain := _plain(text)) and bool(re.search(re.escape(words).join(edges), plain))


def _parse(text: str) -> _Answer:
    try:
        # From the first brace to the last: a second object, perhaps echoed from the draft, spoils the answer.
        value = json.loads(text[text.index("{") : text.rindex("}") + 1], object_pairs_hook=_once, strict=False)
        return _Answer.model_validate(value)
    except ValidationError as error:
        raise UnusableVerdict(first_problem(error)) from None
    except (ValueError, RecursionError):
        raise UnusableVerdict("It was not one JSON object.") from None


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return record


def _blocks(given: _Ruling) -> bool:
    """A failure blocks unless it is said not to. So does a "pass" that names a blocking issue."""
    return bool(given.blocking and (given.issue or "").strip()) if given.passed else given.blocking is not False


def _confirmed(given: _Ruling, criterion: Criterion, draft: str) -> Ruling:
    quote, issue = (given.quote or "").strip(), (given.issue or "").strip()
    passed = given.passed and not _blocks(given)
    blocking = not passed and (_blocks(given) or bool(criterion.required))
    if passed and criterion.proof is not None and not _proves(quote, criterion.proof):
        passed, blocking, quote, issue = False, True, "", UNPROVEN + criterion.text
    return {
        "id": criterion.id or str(given.id),
        "criterion": criterion.text,
        "passed": passed,
        "blocking": blocking,
        "issue": issue,
        "fix": (given.fix or "").strip(),
        "quote": quote if quoted_in(quote, draft) or quoted_in(quote, criterion.proof or "") else "",
    }


def _proves(quote: str, text: str) -> bool:
    # Scripts without spaces have few words and many letters.
    weighty = len(quote.split()) >= min(PROOF_WORDS, len(text.split())) or (not quote.isascii() and len(quote) > 7)
    return weighty and quoted_in(quote, text)


def _finding(ruling: Ruling, *, cite: bool) -> Finding:
    issue = ruling["issue"] or f"Not met: {ruling['criterion']}"
    return Finding(
        f"{ruling['id']}: {issue}" if cite else issue,
        ruling["fix"],
        ruling["quote"],
        "blocking" if ruling["blocking"] else "advisory",
        kind="criterion",
        subject=ruling["id"],
    )


@lru_cache(maxsize=4)  # Each ruling is checked against the same draft.
def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())
