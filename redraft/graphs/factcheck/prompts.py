"""What the writer and the fact checker are told."""

import json
from collections.abc import Iterable, Mapping

from redraft.graphs.factcheck.sources import UNNAMED, Passage
from redraft.prompts.fence import fenced, paragraphs

TASK = "State only what is true."
BRIEF = (
    "You write factual text in plain sentences, each of which will be checked. Given sources, state only what they "
    "support, and where they disagree, say which says what. Reply with the text alone."
)
UNSUPPORTED = "Unsupported"
CRITIC_BRIEF = (
    'You are a fact checker. For each claim, give your reasoning in "issue". Given sources, go by them alone, and let '
    '"quote" be their exact words that support or contradict the claim, also when it passes. Join two passages with '
    '" ... ". With no source, go by what you know.\n'
    "Fail a claim that is wrong, that overstates, that drops a condition which changes it, or that is credited to the "
    "wrong speaker or source. Fail one on which the sources disagree, unless the draft says so or one source plainly "
    f'replaces the other. Fail one that you cannot confirm too, and begin its "issue" with "{UNSUPPORTED}".\n'
    "Do not fail a paraphrase, fair rounding, correct arithmetic on the sources' figures, the style, or a detail that "
    "the task did not ask for. A true remark that the sources are silent passes: quote the nearest passage."
)
ON_TASK = "The draft does what the task asks."


def sources(texts: Mapping[str, str]) -> str:
    if list(texts) == [UNNAMED]:
        return fenced("source", texts[UNNAMED])
    return paragraphs(*(f"The source {_quoted(name)}:\n{fenced('source', text)}" for name, text in texts.items()))


def passages(found: Iterable[Passage]) -> str:
    return paragraphs(*(f"[Passage {each.number}, of {_quoted(each.source)}]\n{each.text}" for each in found))


def excerpts(found: Iterable[Passage], about: str) -> str:
    shown = passages(found)
    return shown and f"The sources are too long to show. A search for {about} found:\n{fenced('source', shown)}"


def holds(claim: str, *, sourced: bool) -> str:
    return f"{'The source supports' if sourced else 'This is true'}: {_quoted(claim)}"


def asserts_nothing_false(line: str) -> str:
    return f"This asserts nothing false or unsupported: {_quoted(line)}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
