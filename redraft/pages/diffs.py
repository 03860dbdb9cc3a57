"""What changed between two drafts, by line and then by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

CONTEXT = 3
MOST_WORDS = 2_000
"""In a changed passage. Matching is quadratic, so a longer one is marked by line alone."""
MOST_LINES = 4_000
SIMILAR = 0.4

Change = Literal["same", "removed", "added", "folded"]
Piece = tuple[str, bool]
"""Text, and whether to highlight it."""


class Line(NamedTuple):
    change: Change
    pieces: list[Piece]


def diff(before: str | None, after: str) -> list[Line]:
    """With nothing `before`, the whole of `after`."""
    old, new = (before or "").splitlines(), after.splitlines()
    if before is None or old == new or len(old) + len(new) > MOST_LINES:
        return _plain("same", new)
    lines: list[Line] = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = old[old_start:old_end], new[new_start:new_end]
        lines += _folded(added) if tag == "equal" else _changed(removed, added)
    return lines


def _plain(change: Change, lines: Sequence[str]) -> list[Line]:
    return [Line(change, [(line, False)]) for line in lines]


def _folded(same: Sequence[str]) -> list[Line]:
    if (hidden := len(same) - 2 * CONTEXT) < CONTEXT:
        return _plain("same", same)
    fold = _plain("folded", [f"{hidden} unchanged lines"])
    return [*_plain("same", same[:CONTEXT]), *fold, *_plain("same", same[-CONTEXT:])]


def _changed(removed: Sequence[str], added: Sequence[str]) -> list[Line]:
    old, new = (re.findall(r"\w+ ?|\n|[^\w\n] ?", "\n".join(lines)) for lines in (removed, added))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if not (old and new) or len(old) + len(new) > MOST_WORDS or matcher.ratio() < SIMILAR:
        return [*_plain("removed", removed), *_plain("added", added)]
    steps = matcher.get_opcodes()
    gone = [("".join(old[start:end]), tag != "equal") for tag, start, end, _, _ in steps]
    come = [("".join(new[start:end]), tag != "equal") for tag, _, _, start, end in steps]
    return [*_in_lines("removed", gone), *_in_lines("added", come)]


def _in_lines(change: Change, pieces: Sequence[Piece]) -> Iterator[Line]:
    line = Line(change, [])
    for text, marked in pieces:
        for index, part in enumerate(text.split("\n")):
            if index:
                yield line
                line = Line(change, [])
            if part:
                line.pieces.append((part, marked))
    yield line
