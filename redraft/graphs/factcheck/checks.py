"""The claims in a draft, and what code can say about them."""

import re
from dataclasses import dataclass
from typing import Any

from redraft.state.findings import CheckResult, Finding
from redraft.text import phrases
from redraft.text.figures import find_figures, is_supported
from redraft.text.sentences import split_sentences

QUOTED_WORDS = 4
"""Fewer words in quotation marks are a name or a term."""

_QUOTATION = re.compile(r'(?<!\w)["“«]([^"“”«»]{1,2000})["”»]')
_BLOCK = re.compile(r"\n(?=[ \t]*+(?:[-*+•|#>\n]|\d{1,3}[.)]\s))|(?<=[.!?:|*])\n")
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*.]*\*\*")
_BULLET = re.compile(r"^\s*(?:(?:[-*+•>]|#{1,6}|\d{1,3}[.)])\s+)+")


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    asserts: bool
    """False for a heading, a question or a lead-in, for which no source has a quote."""


def split_claims(draft: str) -> list[Claim]:
    """Every sentence, list item, table row and heading. Code does the listing, so a model cannot skip one."""
    found: dict[str, bool] = {}
    for block in _BLOCK.split(re.sub(r"(?m)^#.*", "\\g<0>\n", draft)):
        heading = _HEADING.fullmatch(block.strip())
        for sentence in map(str.strip, split_sentences(" ".join(_BULLET.sub("", block).split()))):
            if re.search(r"[^\W_]", sentence):
                frames = (heading or sentence.rstrip("*").endswith(("?", ":"))) and len(sentence.split()) <= 12
                found[sentence] = found.get(sentence) or not frames
    return [Claim(f"C{number}", *claim) for number, claim in enumerate(found.items(), 1)]


def check_figures(draft: str, inputs: dict[str, Any]) -> CheckResult:
    """Each figure is somewhere in the source. One that was worked out from it can be disputed."""
    known = find_figures(inputs["source"])
    stated = [
        (claim, figure) for claim in split_claims(draft) for figure in find_figures(claim.text) if not figure.vague
    ]
    findings = [
        Finding(
            f'"{figure}" is not in the source.',
            "Use the source's own figure, or remove it.",
            claim.text,
            kind="unsourced_figure",
            subject=f"{figure.text} in: {claim.text[:80]}",
            disputable=True,
        )
        for claim, figure in stated
        if not is_supported(figure, known)
    ]
    return CheckResult(findings, share=1 - len(findings) / max(len(stated), 1))


def check_quotations(draft: str, inputs: dict[str, Any]) -> CheckResult:
    """Words in quotation marks are the source's own, or the task's. A translation or a title can be disputed."""
    claims, findings = split_claims(draft), []
    for quoted in dict.fromkeys(" ".join(found.split()) for found in _QUOTATION.findall(draft)):
        # An ellipsis or an editor's brackets stand for words that differ, and closing marks go inside the quotes.
        pieces = [piece.strip(" .,;:!?") for piece in re.split(r"\.{3}|…|\[[^\[\]]*\]", quoted)]
        known = all(phrases.find(p, inputs["source"]) or phrases.find(p, inputs["task"]) for p in filter(None, pieces))
        if len(quoted.split()) >= QUOTED_WORDS and not known:
            opening = split_sentences(quoted)[0].strip()
            findings.append(
                Finding(
                    f'The quotation "{quoted[:200]}" is not in the source.',
                    "Quote the source's exact words, or drop the quotation marks.",
                    next((claim.text for claim in claims if opening in claim.text), opening),
                    kind="unsourced_quotation",
                    subject=quoted[:80],
                    disputable=True,
                )
            )
    return CheckResult(findings)
