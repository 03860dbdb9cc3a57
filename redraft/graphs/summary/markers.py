"""Places that look like the start of a clause. The outline decides which of them are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Position = Literal["line", "sentence", "inside"]


@dataclass(frozen=True)
class Marker:
    start: int
    end: int
    label: str
    """The number or letter alone, such as `4.2`, `b` or `IV`."""
    word: str
    """The word before it, such as `article`, in lower case."""
    closer: str
    """The `.` or `)` after it."""
    position: Position
    """It opens a line, or a sentence within a line, or stands inside a sentence."""
    indent: int | None
    """Its column, if only spaces come before it on its line."""
    capital: bool
    """What follows could begin a sentence."""


ATTACHMENTS = ("exhibit", "schedule", "annex", "appendix", "attachment", "addendum")
_SPACE = r"[^\S\n]"
_NUMBER = r"\d{1,3}(?:\.\d{1,3}){0,5}"
_LETTERS = r"[ivx]{1,6}|[IVX]{1,6}|(?P<letter>[a-zA-Z])(?P=letter)?"
_SPELLED = "(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MARKER = re.compile(
    rf"""(?<!\S)(?:\#{{1,6}}\ |[-*•]\ (?=\S{{0,2}}[(\d]))?[*_]{{0,2}}
    (?: (?P<word>(?=[A-Z§])(?i:article|section|clause|part|{"|".join(ATTACHMENTS)}|§§?)){_SPACE}{{0,4}}
        (?P<named>{_NUMBER}|(?<=\s)(?:[IVXL]{{1,7}}|[A-Z](?:-\d)?|{_SPELLED}))
        (?P<mark>[*_]{{0,2}}[.:]|)(?![\w(,])
      | (?P<open>\()?(?P<label>{_NUMBER}|{_LETTERS})[*_]{{0,2}}
        (?P<closer>(?(open)\)|(?:\.?\)|\\?\.|(?<=[\d*]))))
        (?=[\s*_]|(?<=[.)])[A-Z][a-zA-Z]|(?<=\))[a-z]{{3}})
    )[*_]{{0,2}}""",
    re.VERBOSE,
)
_PAGE_NUMBER = re.compile(rf"\d+(?:\.0)?{_SPACE}{{0,80}}(?:\n|$)")
_LOOK = 160
_CLOSED = re.compile(r"""(?:[.:;!?。][”"’')\]*_]{0,3}|[;,] (?:and|or|and/or)|[—>])$""")
_REFERS = re.compile(
    r"(?:\b(?:(?:sub-?)?(?:section|clause|paragraph)|article|exhibit|schedule|version|rule)s?"
    r"|\b(?:no|nos|sec|art|para|vol|pp?|v|mr|mrs|ms|dr|e\.g|i\.e)\.|[§$])$",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(r"\b(?:of|in|to|under|through|see|with|the|by|at)$", re.IGNORECASE)
_CAPITAL = re.compile(r"""(?:\s|[-–—:*_]|<[^<>]{1,120}>){0,80}+(?:["“‘'\[□]|\(\w{1,4}\)|\d+\.|([^\W\d_]))""")


def find_markers(text: str) -> Iterator[Marker]:
    for match in _MARKER.finditer(text):
        before = text[max(0, match.start() - _LOOK) : match.start()]
        lead = before.rstrip()
        gap = before[len(lead) :]
        opens_line = "\n" in gap or not lead
        if _REFERS.search(lead[-20:]) and not (opens_line and _is_title(lead)):
            continue
        if _PREPOSITION.search(lead[-20:]) and not (opens_line and match["closer"]):
            continue
        closed = not lead or bool(_CLOSED.search(lead[-12:]))
        # A wide gap within a line is often a line break that an export flattened.
        position: Position = "sentence" if closed or (len(gap) > 2 and not opens_line) else "inside"
        if opens_line and (closed or gap.count("\n") > 1 or len(lead.rpartition("\n")[2].strip()) < 50):
            position = "line"
        if not (match["word"] or match["closer"]) and _PAGE_NUMBER.match(text, match.start()):
            continue
        follows = _CAPITAL.match(text, match.end())
        yield Marker(
            start=match.start(),
            end=match.end(),
            label=match["named"] or match["label"],
            word=(match["word"] or "").lower(),
            closer=(match["mark"] or match["closer"] or "")[-1:],
            position=position,
            indent=len(gap.rpartition("\n")[2].expandtabs(4)) if opens_line else None,
            capital=follows is not None and not (follows[1] or "").islower(),
        )


def _is_title(lead: str) -> bool:
    """Whether the line above is a heading such as "Schedules", which only looks like a reference."""
    line = lead.rpartition("\n")[2].strip()
    return len(line) < 40 and (line.isupper() or line.istitle()) and " " not in line
