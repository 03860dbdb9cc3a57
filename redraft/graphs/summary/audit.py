"""Hold a summary against its clauses: is each one covered, and is each figure where it is said to be?"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from redraft.graphs.summary.citations import Citations, Statement
from redraft.graphs.summary.clauses import Clause
from redraft.state.findings import CheckResult, Finding
from redraft.text.figures import Figure, find_figures, is_supported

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
_MIN_WORDS = 2


class Audit:
    """One summary of some clauses. If they are part of a longer `document` (texts by id), it may refer to the rest."""

    def __init__(self, summary: str, clauses: Sequence[Clause], document: Mapping[str, str] | None = None) -> None:
        self._clauses = clauses
        self._texts = {**(document or {}), **{clause.id: clause.text for clause in clauses}}
        self._statements = Citations(list(self._texts)).read(summary)
        self._about: defaultdict[str, list[Statement]] = defaultdict(list)
        for statement in self._statements:
            for name in dict.fromkeys(statement.cited):
                self._about[name].append(statement)

    def coverage(self) -> CheckResult:
        """Every clause is cited with some content beside it, and nothing else is cited."""
        gaps = [finding for clause in self._clauses if (finding := self._gap(clause))]
        share = 1 - len(gaps) / max(len(self._clauses), 1)
        strays = self._strays()
        repair = "\n".join(item.written for item in self._statements if id(item) not in strays) if strays else None
        findings = [*gaps, *self._inventions(), *strays.values()]
        return CheckResult(findings, share=share, repair=repair)

    def figures(self) -> CheckResult:
        """Each figure is in the clause that it cites. A figure that was left out is advisory."""
        stated = [(statement, figure) for statement, figures in self._stated for figure in figures]
        wrong = [self._misplaced(*pair) for pair in stated if not self._is_grounded(*pair)]
        omitted = [
            Finding(
                f"The summary of [{clause.id}] leaves out: {', '.join(missing)}.",
                "Add any that a reader would need.",
                severity="advisory",
                kind="omitted_figure",
                subject=clause.id,
            )
            for clause in self._clauses
            if clause.id in self._about and (missing := self._omitted(clause))
        ]
        return CheckResult([*wrong, *omitted], share=1 - len(wrong) / max(len(stated), 1))

    def table(self) -> list[dict[str, Any]]:
        """A row for each clause, with what code can tell about it."""
        wrong = {
            name: self._misplaced(statement, figure)
            for statement, figures in self._stated
            for figure in figures
            if not self._is_grounded(statement, figure)
            for name in statement.cited
        }
        faults = [(clause, self._gap(clause) or wrong.get(clause.id)) for clause in self._clauses]
        return [
            {
                "id": clause.id,
                "status": fault.kind if fault else "cited",
                "issue": fault.issue if fault else "",
                "summary": self.said_about(clause)[:1000],
                "quote": "",
                "omitted_figures": self._omitted(clause),
            }
            for clause, fault in faults
        ]

    def said_about(self, clause: Clause) -> str:
        return " ".join(_tidy(statement.text) for statement in self._about.get(clause.id, ()))

    def written_about(self, clause: Clause) -> str:
        return "\n".join(statement.written for statement in self._about.get(clause.id, ()))

    @cached_property
    def _stated(self) -> list[tuple[Statement, list[Figure]]]:
        return [
            (statement, [figure for figure in find_figures(self._unnumbered(statement)) if not figure.vague])
            for statement in self._statements
        ]

    def _unnumbered(self, statement: Statement) -> str:
        """Without the numbers of clauses, which are not figures: "as in 4.2"."""
        return re.sub(
            r"(?<![\w$€£.,])\d+(?:\.\d+)+(?=[,;:)]|\.?\s*$|\. | (?:and|or|above|below)\b)",
            lambda number: "" if number[0] in self._texts else number[0],
            statement.text,
        )

    def _gap(self, clause: Clause) -> Finding | None:
        if clause.id not in self._about:
            kind, issue = "missing_clause", f"Clause [{clause.id}] is not in the summary."
        elif not self._has_content(clause):
            kind, issue = "bare_citation", f"Clause [{clause.id}] is cited, but not summarised."
        else:
            return None
        fix = f"Write a line that starts with [{clause.id}] and says what the clause provides."
        return Finding(issue, fix, _tidy(clause.text)[:100], kind=kind, subject=clause.id)

    def _has_content(self, clause: Clause) -> bool:
        """Words shared by several citations count for each in part. The clause's title alone is nothing."""
        own, said = _content(clause.text), _content(self.said_about(clause))
        title = re.match(r"\W*(?:\w{1,7}\W{1,6}){0,3}?[^\W\d][^.:\n]{2,60}[.:\n]", clause.text)
        if title and said <= (named := _content(title[0])) and len(own - named) > 4 and _is_title_case(title[0]):
            return False
        weight = sum(len(_content(item.text)) / len(set(item.cited)) for item in self._about[clause.id])
        return weight >= max(1, min(_MIN_WORDS, sum(map(str.isalpha, own)))) or own <= said

    def _inventions(self) -> Iterator[Finding]:
        names = {name: None for item in self._statements for name in (*item.cited, *item.mentioned)}
        for name in names:
            if not self._scope(name) and not any(f"[{name}]" in text for text in self._texts.values()):
                yield Finding(
                    f"The summary cites [{name}], but the source has no such clause.",
                    "Cite only the ids that the source gives.",
                    kind="unknown_clause",
                    subject=name,
                )

    def _strays(self) -> dict[int, Finding]:
        """Statements about the other clauses alone. Whoever judges this summary will not have read those."""
        own = {clause.id for clause in self._clauses}
        return {
            id(item): Finding(
                f"Clause [{item.cited[0]}] is not among those to summarise here.",
                "Remove the line.",
                kind="stray_clause",
                subject=item.cited[0],
            )
            for item in self._statements
            if own.isdisjoint(item.cited) and any(name in self._texts for name in item.cited)
        }

    def _scope(self, name: str) -> list[str]:
        """The clauses whose figures a citation may use: its own and its lead-in's, or all under a heading."""
        if name not in self._texts:
            return [other for other in self._texts if other.startswith((f"{name}.", f"{name}("))]
        parents = (name[: cut.start()] for cut in re.finditer(r"[.(]", name))
        return [name, *(parent for parent in parents if self._texts.get(parent, "").rstrip().endswith(":"))]

    def _figures_in(self, name: str) -> tuple[Figure, ...]:
        return find_figures(self._texts[name])

    def _is_grounded(self, statement: Statement, figure: Figure) -> bool:
        names = [name for cited in (*statement.cited, *statement.mentioned) for name in self._scope(cited)]
        return any(is_supported(figure, self._figures_in(name)) for name in (self._texts if statement.title else names))

    def _misplaced(self, statement: Statement, figure: Figure) -> Finding:
        cited = ", ".join(statement.cited)
        if not cited:
            issue, fix = f'"{figure}" is stated with no citation.', "Cite its clause, or remove it."
        else:
            known = (other for name in statement.cited if name in self._texts for other in self._figures_in(name))
            alike = ", ".join([str(other) for other in known if other.kind == figure.kind and not other.vague][:5])
            issue = f'"{figure}" is not in clause [{cited}].'
            fix = f"Use the clause's own figure: {alike}." if alike else "Remove it, or cite the clause that has it."
        quote = _tidy(statement.text)[:200]
        return Finding(issue, fix, quote, kind="wrong_figure", subject=f"{cited}: {figure.text}")

    def _omitted(self, clause: Clause) -> list[str]:
        said = find_figures(self.said_about(clause))
        stated = (figure for figure in self._figures_in(clause.id) if figure.kind != "number" and not figure.vague)
        return list(dict.fromkeys(figure.text for figure in stated if not is_supported(figure, said)))


def _content(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - _FILLER


def _is_title_case(text: str) -> bool:
    return all(word[0].isupper() for word in re.findall(r"[^\W\d_]{4,}", text))


def _tidy(text: str) -> str:
    return " ".join(text.split()).lstrip(":-–— ").replace(" .", ".")
