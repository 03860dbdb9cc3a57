"""Reads the critic's answer. Code, not the model, derives pass or fail."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field, StrictBool, ValidationError

from redraft.prompts.critic import PROOF_WORDS, SENTINEL
from redraft.state.findings import Criterion, Finding
from redraft.state.report import UNANSWERABLE, Ruling
from redraft.state.validation import first_problem

ASKED, DISPUTE = "criterion ", "dispute:"
"""How the id starts of a criterion that the user gave, and of one that asks whether a finding is a real fault."""
OPTIONAL = "optional_criterion"
"""The kind of the finding for an optional criterion that is not met."""
ANOTHER_FAULT = Criterion("Another fault.", required=None)
LOWEST_PASS = 0.3
UNPROVEN = "The critic passed this without a quote that could be confirmed: "
_ELLIPSIS = re.compile(r"\[(?:\.{3}|…)\]|\.{3,}|…")
_CITATION = re.compile(r"\[[^][]*\]")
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


def read_sentinel(text: str, criteria: Sequence[Criterion] = ()) -> Verdict:
    """A pass settles the disputes too. A failure does not say which criterion it is about."""
    if not text.strip():
        raise UnusableVerdict("It was empty.")
    if text.strip() != SENTINEL:
        return Verdict([Finding(text.strip())], 0.0)
    disputes = [criterion for criterion in criteria if criterion.id.startswith(DISPUTE)]
    return Verdict([], 1.0, [_confirmed(_Ruling(id=0, passed=True), criterion, "") for criterion in disputes])


def read_structured(text: str, criteria: Sequence[Criterion], draft: str, target: float | None) -> Verdict:
    answer, asked = _parse(text), dict(enumerate(criteria, 1))
    if missing := asked.keys() - {ruling.id for ruling in answer.criteria}:
        raise UnusableVerdict(f"It has no ruling on criteria {', '.join(map(str, sorted(missing)))}.")
    # Of two rulings on one criterion the harsher stands, and a fault outside the criteria still counts.
    harshest = {r.id: r for r in sorted(answer.criteria, key=lambda r: (_blocks(r), not r.passed))}
    ruled = [
        (criterion := asked.get(number, ANOTHER_FAULT), _confirmed(harshest[number], criterion, draft))
        for number in sorted(harshest, key=lambda number: (number not in asked, number))
    ]
    findings = [_finding(ruling, criterion) for criterion, ruling in ruled if not ruling["passed"]]
    share = sum(c.weight for c, ruling in ruled if ruling["passed"]) / sum(c.weight for c, _ in ruled)
    # With weights or optional criteria, the user has said how a draft is scored.
    score = share if any(c.required is False or c.weight != 1 for c in criteria) else answer.score
    if target is not None and score < target:
        issue = f"The critic scored it {score:.3g}, under the target of {target:g}."
        findings.append(Finding(issue, answer.alternative or "", kind="target_score", subject="score"))
    if _contradicts(answer.score, findings) and criteria[0].id != UNANSWERABLE:
        raise UnusableVerdict(f"It scores the draft {answer.score:g}, yet fails no criterion. Make the two agree.")
    strengths = " ".join(answer.strengths) if isinstance(answer.strengths, list) else answer.strengths
    return Verdict(findings, share, [ruling for _, ruling in ruled], score, strengths or "", answer.alternative or "")


def _contradicts(score: float, findings: list[Finding]) -> bool:
    """Whether the rulings pass a draft that the score calls worthless."""
    if any(finding.severity == "blocking" or finding.kind == OPTIONAL for finding in findings):
        return False
    return score == 0 if findings else score < LOWEST_PASS


def quoted_in(quote: str, text: str) -> bool:
    """Whether the text holds the quote or, where passages are joined with "...", each of them."""
    pieces = quote_pieces(quote)
    return bool(pieces) and all(_holds(text, piece) for piece in pieces)


def quote_pieces(quote: str) -> list[str]:
    return [piece.strip() for piece in _ELLIPSIS.split(quote) if piece.strip("\"'“”. \n")]


def _holds(text: str, quote: str) -> bool:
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
    blocking = not passed and (_blocks(given) if criterion.required is None else criterion.required)
    if passed and criterion.proof is not None and not _proves(quote, criterion.proof):
        passed, blocking, quote, issue = False, criterion.required is not False, "", UNPROVEN + criterion.text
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
    """Single words strung together prove nothing. Scripts without spaces have few words and many letters."""
    least = min(PROOF_WORDS, len(_CITATION.sub("", text).split()) or PROOF_WORDS)
    weighty = (len(piece.split()) >= least or (not piece.isascii() and len(piece) > 7) for piece in quote_pieces(quote))
    return any(weighty) and quoted_in(quote, text)


def _finding(ruling: Ruling, criterion: Criterion) -> Finding:
    cite = criterion.required and criterion.id and not criterion.id.startswith((ASKED, DISPUTE, UNANSWERABLE))
    issue = ruling["issue"] or f"Not met: {ruling['criterion']}"
    return Finding(
        f"{ruling['id']}: {issue}" if cite else issue,
        ruling["fix"],
        ruling["quote"],
        "blocking" if ruling["blocking"] else "advisory",
        kind=OPTIONAL if criterion.required is False else "criterion",
        subject=ruling["id"],
    )


@lru_cache(maxsize=4)  # Each ruling is checked against the same draft.
def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())
