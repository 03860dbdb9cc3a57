"""Split a document into clauses at its own boundaries, losing nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import pairwise

from redraft.graphs.summary.markers import Marker, find_markers
from redraft.graphs.summary.outline import Outline
from redraft.graphs.summary.paragraphs import find_paragraphs, is_heading

MAX_CLAUSE = 4_000

# Where to cut a clause that is too long, best first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"""[.;:][”"’)]?[^\S\n]*\n\s*+(?=[^a-z])""",
        r"""(?<=[a-z)”"]{2})\.[”"’)]?\s++(?=[A-Z“"(])|。""",
        r"[;:](?: and| or)?\s++(?=\()",
        r"\n\s*+",
        r"[.;]\s++",
        r"\s++",
    )
]


@dataclass(frozen=True)
class Clause:
    id: str
    """The document's own number, such as `4.2(a)`, or `P3` for the third paragraph that has none."""
    text: str


@dataclass(frozen=True)
class _Cut:
    start: int
    body: int
    """Where the words begin, after the number."""
    id: str | None


def split_clauses(source: str) -> list[Clause]:
    """Clauses with unique ids and at most `MAX_CLAUSE` characters, whose texts join to exactly `source`."""
    cuts = _join_headings(source, list(_find_cuts(source)))
    clauses, seen, paragraphs = [], Counter[str](), 0
    for cut, end in zip(cuts, [*(cut.start for cut in cuts[1:]), len(source)], strict=True):
        for text in _fit(source, cut.start, end):
            paragraphs += cut.id is None
            name = cut.id or f"P{paragraphs}"
            seen[name] += 1
            clauses.append(Clause(name if seen[name] == 1 else f"{name}/{seen[name]}", text))
    return clauses


def parents_of(name: str) -> list[str]:
    """The clauses whose lists an id is an item of: `4.2(a)(i)` is in `4.2` and `4.2(a)`."""
    return [name[: cut.start()] for cut in re.finditer(r"\(", name)]


def _find_cuts(source: str) -> Iterator[_Cut]:
    outline, last = Outline(), _Cut(0, 0, None)
    markers = ((marker.start, marker) for marker in find_markers(source))
    for start, event in merge(markers, find_paragraphs(source), key=lambda pair: pair[0]):
        if start < last.body:
            continue
        if isinstance(event, Marker):
            lead = source[max(last.body, start - 700) : start] if last.id else ""
            name = outline.enter(
                event, after_heading=bool(lead) and _is_title(lead), after_colon=lead.rstrip().endswith(":")
            )
            if name is None:
                continue
            cut = _Cut(start, event.end, name)
        elif event == "paragraph" and outline.in_section:
            continue
        else:
            if event == "signatures":
                outline.close()
            cut = _Cut(start, start, None)
        if start > last.start:
            yield last
        last = cut
    yield last


def _is_title(lead: str) -> bool:
    words = re.sub(r"<[^<>]*>|[\W_]", " ", lead).split()
    return not words or (words[-1][0].isupper() and is_heading(lead))


def _join_headings(source: str, cuts: list[_Cut]) -> list[_Cut]:
    """A heading joins the clause below it. A table of contents and closing lines join the text above them."""
    ends = [*(cut.start for cut in cuts[1:]), len(source)]
    headings = [is_heading(source[cut.body : end]) for cut, end in zip(cuts, ends, strict=True)]
    last_use = {cut.id: index for index, cut in enumerate(cuts)}
    kept: list[_Cut] = []
    waiting: _Cut | None = None
    for index, (cut, following) in enumerate(pairwise([*cuts, None])):
        assert cut is not None
        if waiting is not None:
            cut = _Cut(waiting.start, cut.body, cut.id or waiting.id)
        waiting = None
        if not headings[index]:
            kept.append(cut)
        elif cut.id is None or (following is not None and _is_within(following.id, cut.id)):
            waiting = cut
        elif last_use[cut.id] <= index and source[cut.body : ends[index]].strip():
            kept.append(cut)
        elif not kept:
            kept.append(_Cut(cut.start, cut.body, None))
    if waiting is not None and (waiting.id or not kept):
        kept.append(waiting)
    return kept


def _is_within(inner: str | None, outer: str) -> bool:
    """Whether `inner` may come under the heading `outer`. ARTICLE IV holds 4.1, though the ids differ."""
    if inner is None or inner.startswith((f"{outer}.", f"{outer}(")):
        return True
    return outer[0].isalpha() and "." not in outer and "(" not in outer and inner[0].isdigit()


def _fit(source: str, start: int, end: int) -> Iterator[str]:
    while end - start > MAX_CLAUSE:
        # Leave a fair piece on either side of the cut.
        low, high = start + MAX_CLAUSE // 8, min(start + MAX_CLAUSE, end - MAX_CLAUSE // 20)
        found = ([match.end() for match in pattern.finditer(source, low, high)] for pattern in _BREAKS)
        cut = next((ends[-1] for ends in found if ends), high)
        yield source[start:cut]
        start = cut
    if end > start:
        yield source[start:end]
