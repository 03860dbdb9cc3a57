"""The claims in a draft, and what code can say about them."""

import re
from dataclasses import dataclass

from redraft.decisions.verdicts import quoted_in
from redraft.graphs.factcheck import prompts
from redraft.graphs.factcheck.inputs import FactcheckNotes, sources_of
from redraft.graphs.factcheck.sources import search, within
from redraft.state.findings import CheckResult, Finding
from redraft.text import phrases
from redraft.text.figures import find_figures, is_supported
from redraft.text.sentences import split_sentences

QUOTED_WORDS = 4
"""Fewer words in quotation marks are a name or a term."""
PASSAGES_A_CLAIM = 12
"""At most. With many claims, each gets as many as there is room for."""
NO_PASSAGE = "The sources have none of this claim's words."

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


def check_figures(draft: str, inputs: FactcheckNotes) -> CheckResult:
    """Each figure is somewhere in a source. One that is not may have been worked out, so the critic rules on it."""
    known = [figure for text in sources_of(inputs).values() for figure in find_figures(text)]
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
            suspicion=True,
        )
        for claim, figure in stated
        if not is_supported(figure, known)
    ]
    return CheckResult(findings, share=1 - len(findings) / max(len(stated), 1))


def check_quotations(draft: str, inputs: FactcheckNotes) -> CheckResult:
    """Words in quotation marks are a source's own, or the task's. The writer may dispute a translation."""
    claims, findings = split_claims(draft), []
    for quoted in dict.fromkeys(" ".join(found.split()) for found in _QUOTATION.findall(draft)):
        # An ellipsis or an editor's brackets stand for words that differ, and closing marks go inside the quotes.
        pieces = [piece.strip(" .,;:!?") for piece in re.split(r"\.{3}|…|\[[^\[\]]*\]", quoted)]
        if len(quoted.split()) >= QUOTED_WORDS and not all(_is_known(piece, inputs) for piece in pieces if piece):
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


def find_passages(draft: str, inputs: FactcheckNotes) -> CheckResult:
    """Each claim has passages, which the critic gets in place of sources that are too long to show."""
    claims = split_claims(draft)
    rankings = search(sources_of(inputs), [claim.text for claim in claims], PASSAGES_A_CLAIM)
    shown = within(rankings, inputs["passage_chars"])
    findings = [
        Finding(NO_PASSAGE, "Remove it.", claim.text, kind="no_passage", subject=claim.text[:80], suspicion=True)
        for claim, ranking in zip(claims, rankings, strict=True)
        if claim.asserts and not ranking
    ]
    if crowded_out := sum(bool(ranking) and ranking[0] not in shown for ranking in rankings):
        issue = f"The passages for {crowded_out} claims did not fit one call. Check the draft in shorter pieces."
        findings.append(Finding(issue, severity="advisory", kind="passages"))
    return CheckResult(findings, evidence=f"What a search of the sources found:\n\n{prompts.passages(shown)}")


def _is_known(words: str, inputs: FactcheckNotes) -> bool:
    sources = sources_of(inputs)
    texts = list(sources.values())
    if any(quoted_in(words, text) for text in texts):
        return True
    if "passage_chars" in inputs:  # Reading through markup is slow, so it is kept to the likely places.
        texts = [passage.text for passage in search(sources, [words], PASSAGES_A_CLAIM)[0]]
    return any(phrases.find(words, text) for text in [*texts, inputs["task"]])
