"""Read a summary as statements, each with the clauses that it cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from redraft.checks.coverage.sentences import split_sentences

_BULLET = re.compile(r"\s*(?:(?:[-*+•>|]|#{1,6})\s+)*(?:\d{1,3}[.)]\s+(?=\S))?")
_BRACKETS = re.compile(r"[*_`]{0,2}\\?\[([^\[\]\n]{1,300}?)\\?\][*_`]{0,2}")
_NOUN = r"(?:(?:clauses?|sections?|articles?|paragraphs?|§§?) ?)"
_ID = r"(?:[\w./-]{1,40}|\(\w{1,6}\))(?:\(\w{1,6}\)|[./]\d{1,4}){0,8}"
# Citations that a person may write instead, read only in a summary that has none in square brackets.
_LOOSE = [
    re.compile(rf"^[\s>|*+•#_-]*+(?:({_NOUN}?{_ID})(?=[\s:*_|])|\(({_NOUN}?{_ID})\))", re.IGNORECASE),
    re.compile(rf"\(({_NOUN}?{_ID}(?:, ?{_ID}){{0,20}})\)(?=[.;*_ ]{{0,4}}$)|(§ ?{_ID})\.?$", re.IGNORECASE),
]
_LIKE_AN_ID = re.compile(r"P?\d{1,3}(?:[./]\d+|\(\w+\))*", re.IGNORECASE)
# A citation is swapped for one private character, so that no sentence ends inside it.
_MARK = "\ue000"
_MARKS = re.compile(rf"({_MARK}(?:[\s,;]*{_MARK})*)")
_Sentence = tuple[list[str], list[list[str]]]  # The texts around its citations, and the ids in each.


@dataclass
class Statement:
    text: str
    cited: list[str] = field(default_factory=list)
    """Ids as the source has them, or as written when it has no such clause."""
    mentioned: list[str] = field(default_factory=list)
    """Cross-references: the statement may use their figures, but does not cover them."""
    title: bool = False


class Citations:
    """Resolves what a summary writes between brackets to clause ids."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = list(ids)
        self._order = {name: index for index, name in enumerate(ids)}
        self._folded = {_fold(name): name for name in reversed(ids)}

    def read(self, summary: str) -> list[Statement]:
        lines = summary.replace(_MARK, "").splitlines()
        bracketed = (name for found in _BRACKETS.finditer(summary) for name in self._resolve(found[1]))
        patterns = [_BRACKETS] if any(name in self._order for name in bracketed) else _LOOSE
        statements: list[Statement] = []
        for number, (text, citations, title) in enumerate(self._blocks(lines, patterns)):
            if citations:
                statements += _attribute(text, iter(citations))
            else:
                statements.append(Statement(text, title=title or (number == 0 and not text.endswith("."))))
        return statements

    def _blocks(
        self, lines: list[str], patterns: list[re.Pattern[str]]
    ) -> Iterator[tuple[str, list[list[str]], bool]]:
        """Each line and its citations, with the lines that continue it or stand under it."""
        block: list[str] = []
        cited: list[list[str]] = []
        indent, heading, gap = 0, False, False
        for line in lines:
            if not line.strip():
                gap = True
                continue
            text, citations = self._mark(line, patterns)
            prefix = _BULLET.match(text)
            assert prefix is not None
            text, bullet = text[prefix.end() :].strip(), prefix[0].strip()
            depth = len(line) - len(line.lstrip())
            wraps = (
                not (gap or bullet or heading)
                and bool(block)
                and not re.search(rf"[.!?:*{_MARK}]$", block[-1])
            )
            under = bool(cited) and "#" not in bullet and (heading or depth > indent or not (gap or bullet))
            if block and not (wraps and not text.startswith(_MARK) if citations else wraps or under):
                yield " ".join(block), cited, heading
                block, cited = [], []
            if not block:
                indent = depth
                heading = "#" in bullet or text.endswith((":", "**")) or not text.strip(f"{_MARK} ")
            block.append(text)
            cited += citations
            gap = False
        if block:
            yield " ".join(block), cited, heading

    def _mark(self, line: str, patterns: list[re.Pattern[str]]) -> tuple[str, list[list[str]]]:
        citations = []

        def swap(found: re.Match[str]) -> str:
            names = self._resolve(found[found.lastindex or 0])
            if not names or (found.re is not _BRACKETS and not set(names) <= self._order.keys()):
                return found[0]
            citations.append(names)
            return _MARK

        for pattern in reversed(patterns):
            marked = pattern.sub(swap, line)
            if citations:
                return marked, citations
        return line, citations

    def _resolve(self, written: str) -> list[str]:
        """The ids in a citation. There are none if the brackets hold something else."""
        names: list[str] = []
        for item in re.split(r"[,;&]|\band\b", written):
            item = item.strip()
            ends = [self._find(end) for end in re.split(r"[-–—]|\bto\b", item)]
            if name := self._find(item):
                names.append(name)
            elif len(ends) == 2 and ends[0] and ends[1]:
                names += self._ids[self._order[ends[0]] : self._order[ends[1]] + 1]
            elif _LIKE_AN_ID.fullmatch(bare := _bare(item)):
                names.append(bare)
            elif item and not names:
                return []
        return names

    def _find(self, item: str) -> str | None:
        return item if item in self._order else self._folded.get(_fold(item))


def _bare(item: str) -> str:
    return re.sub(rf"^{_NOUN}", "", item.strip(), flags=re.IGNORECASE).rstrip(".:")


def _fold(item: str) -> str:
    return ".".join(re.findall(r"\d+|[^\W\d]+|/|(?<=\d)-(?= ?\w)", _bare(item).casefold()))


def _attribute(block: str, citations: Iterator[list[str]]) -> list[Statement]:
    """A block that opens with a citation has its citations before their text. Any other has them after."""
    leading = block.lstrip("*_( ").startswith(_MARK)
    if not leading:
        block = re.sub(rf"([.!?]) ?{_MARKS.pattern}", r" \2\1", block)
    sentences = []
    for sentence in split_sentences(block):
        pieces = _MARKS.split(sentence)
        groups = [[name for _ in range(run.count(_MARK)) for name in next(citations)] for run in pieces[1::2]]
        sentences.append((pieces[::2], groups))
    return _cited_before(sentences) if leading else _cited_after(sentences)


def _cited_before(sentences: list[_Sentence]) -> list[Statement]:
    statements: list[Statement] = []
    for texts, groups in sentences:
        if statements:
            statements[-1].text += texts[0]
        for before, names, text in zip(texts, groups, texts[1:], strict=False):
            if not statements or not before.strip() or before.rstrip().endswith((";", ".")):
                statements.append(Statement(text, names))
            else:
                statements[-1].mentioned += names
                statements[-1].text += text
    return statements


def _cited_after(sentences: list[_Sentence]) -> list[Statement]:
    """A sentence with no citation goes with the next one that has, or else with the last."""
    statements, waiting = [], ""
    for texts, groups in sentences:
        waiting += texts[0]
        if not groups:
            continue
        # "Under [3], fees are due; under [4], they rise" has the words after their citations all the same.
        if len(texts[-1].split()) > len(texts[0].split()):
            parts = [waiting + texts[1], *texts[2:]]
        else:
            parts = [waiting, *texts[1:-1]]
            parts[-1] += texts[-1]
        statements += [Statement(text, names) for text, names in zip(parts, groups, strict=True)]
        waiting = ""
    statements[-1].text += waiting
    return statements
