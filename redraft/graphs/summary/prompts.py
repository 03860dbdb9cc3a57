"""What the summariser and its critic are told."""

import re
from collections.abc import Mapping, Sequence

from redraft.graphs.summary.topics import LEFT_OUT, USUAL, Style
from redraft.prompts.fence import bullets, fenced, paragraphs
from redraft.prompts.producer import finding_line
from redraft.state.report import FindingRecord

TASK = "Summarise the source."
BRIEF = "You summarise contracts and other documents, and cite their clauses. Reply with the summary alone."
CRITIC_BRIEF = (
    "The draft is a summary. Work backward: read each clause of the source, then find where the draft represents it. "
    "These block: a citation with no substance; a change in who must do what, such as swapped parties or "
    '"may" for "shall"; a condition or an exception dropped, so that the reader is misled; a wrong figure; and '
    "anything that the source does not say. These do not: wording, order, detail that the reader can do without, and "
    "a figure that is rightly rounded, worked out from the source or taken from the task. "
    "To pass a clause that is summarised, quote the draft's own words, from a line that cites it."
)
FAITHFUL = "The draft states nothing that the source does not, apart from what follows from it or from the task."
FOLLOWS_TASK = (
    "The summary is what the task asks for, in its audience, length, focus and form. "
    "Citations, and any list of clauses left out, do not count toward its length."
)
FOR_AN_EXECUTIVE = "The summary is grouped by topic, and is short and plain enough for an executive."
EVERY_CLAUSE = (
    "This kind of summary must have a line for every clause, in order, so none may be dropped, merged or moved. "
    'A limit that the task gives as a number holds, but a word such as "brief" is met by brief lines.'
)
FINDINGS_SHOWN = 12


def source(clauses: Sequence[tuple[str, str]]) -> str:
    """Each clause on a line of its own, after its id."""
    return fenced("source", "\n".join(f"[{name}] {_plain(text)}" for name, text in clauses))


def background(passages: Mapping[str, str]) -> str:
    if not passages:
        return ""
    text = "\n".join(f"[{name}] {_plain(passage)}" for name, passage in passages.items())
    lead = "From other parts of the document, which are summarised elsewhere. They only help to read the source:"
    return f"{lead}\n{fenced('background', text)}"


def instructions(ids: Sequence[str], style: Style) -> str:
    listed = " ".join(f"[{name}]" for name in ids)
    if style == "clauses":
        return (
            "Write one short line for each clause, starting with its id in square brackets. "
            f"Keep its amounts, dates and periods.\nThe lines start: {listed}"
        )
    return (
        "Write a short summary by topic, for an executive unless the task names another reader. Give what bears on a "
        "decision: who must do what, the money, the dates, the risks, and the exceptions that change them.\n"
        f'Put short bullets under "##" headings, with no title. Use these where they fit: {"; ".join(USUAL)}.\n'
        "End each bullet with the ids of the clauses that it rests on, as in [4.2, 4.3].\n"
        f'Last, under exactly "## {LEFT_OUT}", list the clauses that this reader can do without, in bullets that give '
        'the ids and then the reason: "- [9, 10] Signature blocks."\n'
        f"Each of these must be cited or left out: {listed}"
    )


def represents(name: str, style: Style) -> str:
    if style == "clauses":
        return f"The draft represents clause [{name}] accurately."
    return f"The draft gives what its reader needs of clause [{name}], and misstates none of it."


def rightly_left_out(name: str) -> str:
    return f"Clause [{name}] is left out for a true reason, and has nothing that would bear on the reader's decisions."


def length(words: int, style: Style) -> str:
    counted = f"By code, the draft has {words:,} words, without citations and any list of clauses left out."
    return f"{counted} {EVERY_CLAUSE}" if style == "clauses" else counted


def share_of_the_whole(number: int, count: int, percent: int) -> str:
    return (
        f"The source here is part {number} of {count}, and about {percent}% of the document. The parts' summaries will "
        "be joined, so write no introduction, and take only that share of any length that the task sets."
    )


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
