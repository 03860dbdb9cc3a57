"""Read a summary as statements, each with the clauses that it cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from redraft.graphs.summary.topics import heading_of
from redraft.text.sentences import split_sentences

_BULLET = re.compile(r"\s*(?:\| *\d{1,3}\.? *(?=\|))?(?:(?:[-*+•>|]|#{1,6})\s+)*(?:\d{1,3}[.)]\s+(?=\S))?")
_BRACKETS = re.compile(r"[*_`]{0,2}\\?[\[【]([^\[\]【\n]{1,300}?)\\?[\]】][*_`]{0,2}")
_NOUN = r"(?:(?:clauses?|sections?|articles?|paragraphs?|§§?) ?)"
_ID = r"(?:[\w./-]{1,40}|\(\w{1,6}\))(?:\(\w{1,6}\)|[./]\d{1,4}){0,8}"
# Citations that a person may write instead, read only in a summary that has none in square brackets.
_LOOSE = [
    re.compile(rf"^[\s>|*+•#_-]*+(?:({_NOUN}?{_ID})(?=[\s:*_|])|\(({_NOUN}?{_ID})\))", re.IGNORECASE),
    re.compile(rf"\(({_NOUN}?{_ID}(?:, ?{_ID}){{0,20}})\)(?=[.;*_ ]{{0,4}}$)|(§ ?{_ID})\.?$", re.IGNORECASE),
]
_LIKE_AN_ID = re.compile(r"P?\d{1,3}(?:[./]\d+|\(\w+\))*", re.IGNORECASE)
_SHORTENED = re.compile(r"([\w./]{1,20}(?:\(\w{1,6}\)){0,4})\(\w{1,6}\),? ?(?:[-–—,&]|to|and) ?(?=\()")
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
    written: str = ""
    """As the summary has it, citation included."""
    topic: str = ""
    """The heading that it stands under."""

    def as_bullet(self) -> str:
        """One that was cut from a longer line needs a bullet of its own."""
        return "- " * self.written.startswith("[") + self.written

    def passages(self) -> list[str]:
        """Its sentences, cut at its citations, so that each stands word for word in the summary."""
        pieces = (piece for line in self.written.splitlines() for piece in _BRACKETS.split(line)[::2])
        return [text for piece in pieces for part in split_sentences(piece) if (text := part.strip(" \t-*•|.:"))]


@dataclass
class _Block:
    """A line of the summary, with the lines that continue it or stand under it."""

    lines: list[str]
    texts: list[str]
    citations: list[list[str]]
    indent: int
    heading: bool

    def takes(self, line: "_Block", *, apart: bool) -> bool:
        """`apart` says that a bullet or a blank line comes between."""
        wraps = not (apart or self.heading or self.texts[-1].endswith((*".!?:*", _MARK)))
        if line.citations:
            return wraps and not line.texts[0].startswith(_MARK)
        return wraps or (bool(self.citations) and (self.heading or line.indent > self.indent or not apart))


class Citations:
    """Resolves what a summary writes between brackets to clause ids."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = list(ids)
        self._order = {name: index for index, name in enumerate(ids)}
        self._folded = {_fold(name): name for name in reversed(ids)}

    def read(self, summary: str) -> list[Statement]:
        bracketed = (name for found in _BRACKETS.finditer(summary) for name in self.resolve(found[1]))
        patterns = [_BRACKETS] if any(name in self._order for name in bracketed) else _LOOSE
        statements: list[Statement] = []
        topic = ""
        for block in self._blocks(summary.replace(_MARK, "").splitlines(), patterns):
            if (heading := heading_of(block.lines[0])) and not block.citations:
                topic = heading
            text = " ".join(block.texts)
            if block.citations:
                found = _attribute(text, iter(block.citations))
            else:
                found = [Statement(text, title=block.heading or not (statements or text.endswith(".")))]
            for statement in found:
                alone = f"[{', '.join(statement.cited)}] {statement.text.strip()}"
                statement.written = "\n".join(block.lines) if len(found) == 1 else alone
                statement.topic = topic
            statements += found
        return statements

    def _blocks(self, lines: list[str], patterns: list[re.Pattern[str]]) -> list[_Block]:
        blocks: list[_Block] = []
        for above, line in pairwise(["", *lines]):
            if not line.strip():
                continue
            marked, citations = self._mark(line, patterns)
            text = _BULLET.sub("", marked, count=1)
            bullet, text = marked.removesuffix(text).strip(), text.strip()
            heading = "#" in bullet or text.endswith((":", "**")) or not text.strip(f"{_MARK} ")
            new = _Block([line], [text], citations, len(line) - len(line.lstrip()), heading)
            if blocks and "#" not in bullet and blocks[-1].takes(new, apart=bool(bullet or not above.strip())):
                blocks[-1].lines += new.lines
                blocks[-1].texts += new.texts
                blocks[-1].citations += new.citations
            else:
                blocks.append(new)
        return blocks

    def _mark(self, line: str, patterns: list[re.Pattern[str]]) -> tuple[str, list[list[str]]]:
        citations = []

        def swap(found: re.Match[str]) -> str:
            names = self.resolve(found[found.lastindex or 0])
            if not names or (found.re is not _BRACKETS and not set(names) <= self._order.keys()):
                return found[0]
            citations.append(names)
            return _MARK

        for pattern in reversed(patterns):
            marked = pattern.sub(swap, line)
            if citations:
                return marked, citations
        return line, citations

    def resolve(self, written: str) -> list[str]:
        """The ids in a citation. There are none if the brackets hold something else."""
        names: list[str] = []
        for item in re.split(r"[,;&]|\band\b", _with_stems(written)):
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
        """An entry of a list inside a clause, such as `4.2(b)`, stands for that clause."""
        if item in self._order or _fold(item) in self._folded:
            return item if item in self._order else self._folded[_fold(item)]
        entry = re.fullmatch(r"(.{1,60}?) ?\(\w{1,4}\)", item)
        has_entries = entry and any(name.startswith(f"{_bare(entry[1])}(") for name in self._ids)
        return self._find(entry[1]) if entry and not has_entries else None


def _with_stems(written: str) -> str:
    """`4(a)-(c)` is short for `4(a)-4(c)`, and `4(a), (b)` for `4(a), 4(b)`."""
    while (longer := _SHORTENED.sub(r"\g<0>\1", written)) != written:
        written = longer
    return written


def _bare(item: str) -> str:
    return re.sub(rf"^{_NOUN}", "", item.strip(), flags=re.IGNORECASE).rstrip(".:")


@lru_cache(maxsize=16_384)  # Each part of a long summary folds every id.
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
                statements[-1].text += f"clause {', '.join(names)}{text}"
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
