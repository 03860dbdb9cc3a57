"""What the summariser and its critic are told."""

import re
from collections.abc import Sequence

from redraft.prompts.fence import bullets, fenced, paragraphs
from redraft.prompts.producer import finding_line
from redraft.state.report import FindingRecord

TASK = "Summarise the source."
BRIEF = "You summarise contracts and other documents, clause by clause. Reply with the summary alone."
CRITIC_BRIEF = (
    "The draft is a summary. Work backward: read each clause of the source, then find where the draft represents it. "
    "A citation with no substance is not coverage, nor is a line that changes who must do what, or drops a "
    "condition or an exception. To pass a clause, quote the draft's own words about it."
)
FAITHFUL = "The draft states nothing that the source does not."
FINDINGS_SHOWN = 12


def source(clauses: Sequence[tuple[str, str]]) -> str:
    """Each clause on a line of its own, after its id."""
    return fenced("source", "\n".join(f"[{name}] {_plain(text)}" for name, text in clauses))


def instructions(ids: Sequence[str]) -> str:
    return (
        "Write one short line for each clause, starting with its id in square brackets. "
        "Keep its amounts, dates and periods.\n"
        f"The lines start: {' '.join(f'[{name}]' for name in ids)}"
    )


def represents(name: str) -> str:
    return f"The draft represents clause [{name}] accurately."


def about_the_whole(criteria: list[str], guidance: list[str], findings: list[FindingRecord]) -> str:
    """For the writer of one part."""
    return paragraphs(
        bullets("This is one part of a longer summary, which must meet these criteria:", criteria),
        bullets("A person who read an earlier summary asks:", guidance),
        bullets(
            "An earlier summary of the whole had these faults. Do this part's share to mend them:",
            [finding_line(finding) for finding in findings[:FINDINGS_SHOWN]],
        ),
    )


def _plain(text: str) -> str:
    return " ".join(re.sub(r"</?(?:span|a|b|i|u|em|strong)\b[^<>]{0,200}>", "", text).split())
