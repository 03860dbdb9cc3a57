"""Holds each figure in a summary against the clauses that it cites."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal

from redraft.graphs.summary.citations import Statement
from redraft.state.findings import Finding
from redraft.text.figures import Figure, find_figures, is_supported

FIGURES_SHOWN = 5

_CLAUSE_NUMBER = re.compile(r"(?<![\w$€£.,])\d+(?:\.\d+)+(?=[,;:)]|\.?\s*$|\. | (?:and|or|above|below)\b)")
_ITEM = re.compile(r"(.*?)(?:\d+|\(\w+\))")
_OWN_NUMBER = re.compile(r"\A\W*\d{1,3}(?:\.\d+)*[.)]\s")


class Grounding:
    """For the clauses with these `texts`, by id. `folded` gives the parent whose line takes in an item."""

    def __init__(self, texts: Mapping[str, str], task: str, folded: Mapping[str, str]) -> None:
        self._texts, self._task, self._folded = texts, task, folded

    def stated(self, statement: Statement) -> list[Figure]:
        """Without the numbers of clauses, which are not figures: "as in 4.2"."""
        text = _CLAUSE_NUMBER.sub(lambda number: "" if number[0] in self._texts else number[0], statement.text)
        return [figure for figure in find_figures(text) if not figure.vague]

    def scope(self, name: str) -> list[str]:
        """Whose figures a citation may use: its clause's, its lead-in's and folded items', or all under a heading."""
        if name not in self._texts:
            return [other for other in self._texts if other.startswith((f"{name}.", f"{name}("))]
        parents = (name[: cut.start()] for cut in re.finditer(r"[.(]", name))
        lead_ins = (parent for parent in parents if self._texts.get(parent, "").rstrip().endswith(":"))
        return [name, *lead_ins, *(item for item, parent in self._folded.items() if parent == name)]

    def doubt(self, statement: Statement, figure: Figure) -> Finding | None:
        """A figure that its clauses lack may still be right: worked out from them, or taken from the task."""
        names = [name for cited in (*statement.cited, *statement.mentioned) for name in self.scope(cited)]
        known = [each for name in (self._texts if statement.title else names) for each in self._figures_in(name)]
        if is_supported(figure, [*known, *self._list_lengths(names)]):
            return None
        cited = ", ".join(statement.cited)
        own = (other for name in statement.cited if name in self._texts for other in self._figures_in(name))
        alike = ", ".join(
            [str(other) for other in own if other.kind == figure.kind and not other.vague][:FIGURES_SHOWN]
        )
        if not cited:
            issue, fix = f'"{figure}" is stated with no citation.', "Cite its clause, or remove it."
        elif alike:
            issue, fix = f'"{figure}" is not in clause [{cited}], which has: {alike}.', "Use the clause's own figure."
        else:
            issue, fix = f'"{figure}" is not in clause [{cited}].', "Remove it, or cite the clause that has it."
        if figure.kind != "name" and is_supported(figure, find_figures(self._task)):
            issue += " It is in the task."
        passages = statement.passages() or [""]
        quote = next((passage for passage in passages if figure in find_figures(passage)), passages[0])
        return Finding(issue, fix, quote, kind="wrong_figure", subject=f"{cited}: {figure.text}", suspicion=True)

    def omitted(self, name: str, said: str) -> list[str]:
        """The clause's amounts, dates and periods that are not in what is `said` about it, even rounded."""
        kept = find_figures(said)
        stated = (figure for figure in self._figures_in(name) if figure.kind not in ("number", "name"))
        lost = (figure for figure in stated if not (figure.vague or is_supported(figure, kept)))
        rounded = [figure for figure in kept if figure.rounds]
        return list(dict.fromkeys(f.text for f in lost if not any(is_supported(each, [f]) for each in rounded)))

    def _list_lengths(self, names: Iterable[str]) -> list[Figure]:
        """A line that cites every item of a list may count them: "the 4 products"."""
        cited = _lists(set(names))
        whole = _lists(self._texts) if any(count > 1 for count in cited.values()) else Counter()
        return [Figure("number", Decimal(count)) for stem, count in cited.items() if count == whole[stem]]

    def _figures_in(self, name: str) -> tuple[Figure, ...]:
        return find_figures(_OWN_NUMBER.sub("", self._texts[name]))


def _lists(names: Iterable[str]) -> Counter[str]:
    """How many of the ids share each stem: `4.2(a)` and `4.2(b)` share `4.2`. Bare paragraphs are no list."""
    return Counter(item[1] for name in names if (item := _ITEM.fullmatch(name)) and item[1] != "P")
