"""Hold a summary against its clauses: is each one covered, and is each figure where it is said to be?"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from typing_extensions import TypedDict

from redraft.graphs.summary.citations import Citations, Statement
from redraft.graphs.summary.clauses import Clause, parents_of
from redraft.graphs.summary.grounding import Grounding
from redraft.graphs.summary.topics import LEFT_OUT, Style, is_left_out
from redraft.state.findings import CheckResult, Finding
from redraft.text.words import count_words

_WORD = re.compile(r"[\u3040-\u9fff\u0e00-\u0e7f]{1,2}|[^\W\d_]{2,}|\d+")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """the this that these those is are was as of in at for and also see refer to above below here clause
        clauses section sections paragraph article covered covers cited noted addressed included omitted
        summary summarised summarized same ditto tbd todo na none etc source contract text details
        applicable relevant skipped""",
    )
)
_MIN_WORDS = {"clauses": 2, "topics": 1}
_STATES_A_RULE = re.compile(r"\b(?:no|not|is|are)\b", re.IGNORECASE)


class Row(TypedDict):
    """What became of one clause."""

    id: str
    status: str
    issue: str
    summary: str
    reason: str
    """Why it was left out, if it was."""
    quote: str
    omitted_figures: list[str]


class Line(TypedDict):
    """One statement of the summary."""

    text: str
    topic: str
    cites: list[str]
    left_out: bool


class Audit:
    """One summary of some clauses. If they are part of a longer `document` (texts by id), it may refer to the rest."""

    def __init__(
        self,
        summary: str,
        clauses: Sequence[Clause],
        document: Mapping[str, str] | None = None,
        *,
        style: Style = "clauses",
        task: str = "",
    ) -> None:
        self._summary, self._clauses, self._style = summary, clauses, style
        self._texts = {**(document or {}), **{clause.id: clause.text for clause in clauses}}
        self._statements = Citations(list(self._texts)).read(summary)
        self._about: defaultdict[str, list[Statement]] = defaultdict(list)
        self._reasons: dict[str, Statement] = {}
        for statement in self._statements:
            for name in dict.fromkeys(statement.cited):
                if self._leaves_out(statement):
                    self._reasons[name] = statement
                else:
                    self._about[name].append(statement)
        self._folded = self._folded_items()
        self._about.update({item: self._about[parent] for item, parent in self._folded.items()})
        self._grounding = Grounding(self._texts, task, self._folded)

    def coverage(self, *, has_critic: bool = False) -> CheckResult:
        """Every clause is cited with some content beside it, or left out with a reason. Nothing else is cited."""
        gaps = [finding for clause in self._clauses if (finding := self._gap(clause))]
        share = 1 - len(gaps) / max(len(self._clauses), 1)
        findings = [*gaps, *self._inventions()]
        if not has_critic and (left_out := [clause.id for clause in self._clauses if self.reason_for(clause)]):
            issue = f"It leaves out [{', '.join(left_out)}], and only a critic can accept the reasons."
            findings.append(Finding(issue, "Summarise them, or add a critic.", kind="left_out", suspicion=True))
        if not has_critic and self._folded:
            issue = f"[{', '.join(self._folded)}] are cited only by their parent, so only a critic can find them in it."
            findings.append(Finding(issue, "Cite each one, or add a critic.", kind="folded_items", suspicion=True))
        return CheckResult(findings, share=share)

    def figures(self) -> CheckResult:
        """Each figure is in the clause that it cites. A figure that was left out is a note."""
        stated = [(statement, figure) for statement in self._statements for figure in self._grounding.stated(statement)]
        wrong = [doubt for pair in stated if (doubt := self._grounding.doubt(*pair))]
        return CheckResult([*wrong, *self._omissions()], share=1 - len(wrong) / max(len(stated), 1))

    def length(self) -> int:
        """In words, without the citations and the list of what was left out."""
        return sum(count_words(item.text) for item in self._statements if not self._leaves_out(item))

    def table(self, dismissed: Sequence[str] = ()) -> list[Row]:
        """A row for each clause, with what code can tell about it, but for the issues that a critic `dismissed`."""
        wrong = {
            name: doubt
            for statement in self._statements
            for figure in self._grounding.stated(statement)
            if (doubt := self._grounding.doubt(statement, figure)) and doubt.issue not in dismissed
            for name in statement.cited
        }
        faults = [(clause, self._gap(clause) or wrong.get(clause.id)) for clause in self._clauses]
        return [
            {
                "id": clause.id,
                "status": fault.kind if fault else "left_out_unjudged" if self.reason_for(clause) else "cited",
                "issue": fault.issue if fault else "",
                "summary": self.said_about(clause)[:1000],
                "reason": self.reason_for(clause),
                "quote": "",
                "omitted_figures": self._grounding.omitted(clause.id, self.said_about(clause)),
            }
            for clause, found in faults
            for fault in [None if found and found.issue in dismissed else found]
        ]

    def lines(self) -> list[Line]:
        return [
            {"text": _tidy(item.text), "topic": item.topic, "cites": item.cited, "left_out": self._leaves_out(item)}
            for item in self._statements
            if item.cited or (not item.title and _content(item.text))
        ]

    def without_strays(self) -> str:
        """The summary without its statements about other parts' clauses alone, which its critic will not have read."""
        others = self._texts.keys() - {clause.id for clause in self._clauses}
        kept = [item for item in self._statements if not (item.cited and others.issuperset(item.cited))]
        if len(kept) in (0, len(self._statements)):
            return self._summary
        return "\n".join(item.as_bullet() if self._style == "topics" else item.written for item in kept)

    def reason_for(self, clause: Clause) -> str:
        """Why the summary leaves it out, if it does."""
        listed = clause.id not in self._about and self._reasons.get(clause.id)
        return _tidy(listed.text) if listed and re.search(r"\w", listed.text) else ""

    def said_about(self, clause: Clause) -> str:
        return " ".join(_tidy(statement.text) for statement in self._about.get(clause.id, ()))

    def written_about(self, clause: Clause) -> str:
        return "\n".join(statement.written for statement in self._about.get(clause.id, ()))

    def _folded_items(self) -> dict[str, str]:
        """A line about clause 4 may take in 4(a) to 4(c). Once one of those is cited, the others must be too."""
        itemised = {parent for name in (*self._about, *self._reasons) for parent in parents_of(name)}
        whole = self._about.keys() - itemised
        return {
            clause.id: parent
            for clause in self._clauses
            for parent in parents_of(clause.id)
            if parent in whole and self._touches(parent, clause)
        }

    def _touches(self, parent: str, item: Clause) -> bool:
        """Whether what is said of the parent has a word that only the item could have given it."""
        said = " ".join(statement.text for statement in self._about[parent])
        return bool(_stems(said) & _stems(item.text) - _stems(self._texts.get(parent, "")))

    def _leaves_out(self, statement: Statement) -> bool:
        labels = (statement.topic, statement.text.partition(":")[0].strip("*_ "))
        return self._style == "topics" and any(map(is_left_out, labels))

    def _omissions(self) -> Iterator[Finding]:
        """One note for them all, since the reader sees it. A summary by topic is meant to leave out detail."""
        cited = [clause for clause in self._clauses if clause.id in self._about and self._style == "clauses"]
        omitted = {clause.id: self._grounding.omitted(clause.id, self.said_about(clause)) for clause in cited}
        if omitted := {name: figures for name, figures in omitted.items() if figures}:
            listed = "; ".join(f"{', '.join(figures)} in [{name}]" for name, figures in omitted.items())
            issue, fix = f"The summary leaves out these figures: {listed}.", "Add any that a reader would need."
            yield Finding(issue, fix, severity="advisory", kind="omitted_figure", subject=", ".join(omitted))

    def _gap(self, clause: Clause) -> Finding | None:
        name = clause.id
        fix = f"Write a line that starts with [{name}] and says what the clause provides."
        if self._style == "topics":
            fix = f'Say what it provides and cite [{name}], or list it under "{LEFT_OUT}" with a reason.'
        if name not in self._about:
            issue, opening = f"Clause [{name}] is not in the summary.", _tidy(clause.text)[:100]
            return (
                None if self.reason_for(clause) else Finding(issue, fix, opening, kind="missing_clause", subject=name)
            )
        if name in self._folded or self._has_content(clause):
            return None
        # Whether a few words say enough is a guess, and whether there are none is not.
        said = [passage for item in self._about[name] for passage in item.passages() if re.search(r"\w", passage)]
        issue = f"Clause [{name}] is cited, but not summarised."
        return Finding(issue, fix, "".join(said[:1]), kind="bare_citation", subject=name, suspicion=bool(said))

    def _has_content(self, clause: Clause) -> bool:
        """Words shared by several citations count for each in part. A title alone is nothing, unless it is a rule."""
        own, said = _content(clause.text), _content(self.said_about(clause))
        title = re.match(r"\W*(?:\w{1,7}\W{1,6}){0,3}?[^\W\d][^.:\n]{2,60}[.:\n]", clause.text)
        if title and said <= (named := _content(title[0])) and len(own - named) > 4 and _is_title_case(title[0]):
            return bool(_STATES_A_RULE.search(title[0])) and said >= {word for word in named if word.isalpha()}
        weight = sum(len(_content(item.text)) / len(set(item.cited)) for item in self._about[clause.id])
        return weight >= max(1, min(_MIN_WORDS[self._style], sum(map(str.isalpha, own)))) or own <= said

    def _inventions(self) -> Iterator[Finding]:
        names = {name: None for item in self._statements for name in (*item.cited, *item.mentioned)}
        for name in names:
            if not self._grounding.scope(name) and not any(f"[{name}]" in text for text in self._texts.values()):
                yield Finding(
                    f"The summary cites [{name}], but the source has no such clause.",
                    "Cite only the ids that the source gives.",
                    kind="unknown_clause",
                    subject=name,
                )


def _content(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - _FILLER


def _stems(text: str) -> set[str]:
    return {word[:4] for word in _content(text)}


def _is_title_case(text: str) -> bool:
    return all(word[0].isupper() for word in re.findall(r"[^\W\d_]{4,}", text))


def _tidy(text: str) -> str:
    return re.sub(r" ([.,;:])(?!\d)", r"\1", " ".join(text.split())).lstrip(",;:-–— ")
