"""What one part of a long contract needs from the rest: its parties, its definitions and the clauses referred to."""

import re
from collections.abc import Iterator, Sequence

from redraft.graphs.summary.citations import Citations
from redraft.graphs.summary.clauses import Clause
from redraft.text.sentences import split_sentences

OPENING_CLAUSES = 30
"""A cover page and a table of contents may come before the parties."""
PARTIES_CHARS = 1_500
DEFINITION_CHARS = 700

_PARTIES = re.compile(r"\b(?:between|among|entered into by)\b", re.IGNORECASE)
_TERM = r"[A-Z][\w&/’'-]*(?: [\w&/’'-]+){0,5}?"
_DEFINED = re.compile(
    rf"""["“]\**({_TERM})[,.]?\**["”]|(?:^|[.)] |\*\*)({_TERM})\**:? (?:means|shall mean|has the meaning)\b"""
)
_LABEL = r"(?:\d+(?:\.\d+)*|[IVX]+\b)(?: ?\(\w{1,4}\))*"
_REFERENCE = re.compile(
    rf"(?i:\b(?:(?:sub)?(?:section|clause|paragraph)|article)s?|§§?) ?({_LABEL}(?:(?:,|,? and|,? or) {_LABEL})*)"
)


class Background:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self._texts = {clause.id: " ".join(clause.text.split()) for clause in clauses}
        self._citations = Citations(list(self._texts))
        self._definitions: dict[str, tuple[str, str]] = {}
        # A term may be quoted in passing, so a sentence that says what it means comes first.
        found = [definition for name, text in self._texts.items() for definition in _definitions(name, text)]
        for _, term, name, sentence in sorted(found, key=lambda definition: not definition[0]):
            self._definitions.setdefault(term, (name, sentence))

    def of(self, part: Sequence[Clause], cited: Sequence[str], room: int) -> dict[str, str]:
        """Passages of other clauses by id, in the source's order, with at most `room` characters in all.

        The parties come first, then the clauses that a draft has `cited`, and then the shortest of the rest.
        """
        own = {clause.id for clause in part}
        text = " ".join(self._texts[name] for name in own)
        used = [place for term, place in self._definitions.items() if re.search(rf"\b{re.escape(term)}s?\b", text)]
        referred = [(name, self._texts[name]) for name in self._referred(text)]
        rest = sorted({*used, *referred}, key=lambda passage: (len(passage[1]), passage))
        chosen: dict[str, list[str]] = {}
        for name, passage in (*self._parties(), *((name, self._texts[name]) for name in cited), *rest):
            kept = chosen.get(name, [])
            if name not in own and len(passage) <= room and not any(passage in other for other in kept):
                chosen[name] = [*(other for other in kept if other not in passage), passage]
                room -= sum(map(len, chosen[name])) - sum(map(len, kept))
        return {name: " … ".join(chosen[name]) for name in self._texts if name in chosen}

    def _parties(self) -> Iterator[tuple[str, str]]:
        """A cover page names them, and the preamble says what they are called."""
        opening = [(name, text) for name, text in [*self._texts.items()][:OPENING_CLAUSES] if _PARTIES.search(text)]
        for name, text in sorted(opening, key=lambda clause: not _DEFINED.search(clause[1]))[:1]:
            yield name, text[:PARTIES_CHARS]

    def _referred(self, text: str) -> Iterator[str]:
        for labels in _REFERENCE.findall(text):
            for name in self._citations.resolve(labels.replace(" or ", ", ").replace(" (", "(")):
                under = (f"{name}.", f"{name}(", f"{name}/")
                yield from (other for other in self._texts if other == name or other.startswith(under))


def _definitions(name: str, text: str) -> Iterator[tuple[bool, str, str, str]]:
    """For each term: whether the sentence says what it means, the term, the clause's id and the sentence."""
    for sentence in split_sentences(text):
        for found in _DEFINED.finditer(sentence):
            means = bool(found[2] or re.match(r"\**:? (?:shall )?(?:means?|ha\w+ the)\b", sentence[found.end() :]))
            fits = len(sentence) <= DEFINITION_CHARS
            start = 0 if fits else found.start() if means else max(0, found.end() + 20 - DEFINITION_CHARS)
            passage = sentence[start : start + DEFINITION_CHARS].strip()
            yield means, found[1] or found[2], name, passage + " …" * (start + DEFINITION_CHARS < len(sentence))
