"""Finds a solution's final answer, and compares two answers."""

import re
from fractions import Fraction

import regex

from redraft.text.arithmetic import NUMBER, without_notation

_MARKED = re.compile(
    r"(?:^(?:step \d+:)?[ \t#>*_]*|(?<=[.!] )[*_]*)(?:final )?answer[*_]*(?::|[ \t]*$)[*_\s]*(\S.*)"
    r"|\bthe (?:final )?answer is:?\s+(\S.*)|^#### ?([-$\d.,]+)$",
    re.IGNORECASE | re.MULTILINE,
)
_BOXED = regex.compile(r"\\(?:boxed|fbox)\s*(?P<braces>\{(?:[^{}]++|(?&braces))*+\})")
_BOLD = re.compile(r"\*\*([^*\n]*\d[^*\n]*)\*\*(?!:)")
_CONCLUSION = re.compile(r"(?:^|(?<=\. ))(?:so|therefore|thus|hence)\b,? (.*\d.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?<![\w.])(-?)[$€£¥₹]?\(*({NUMBER})\)?(?:/\(?({NUMBER}))?")
_NOT_A_UNIT = re.compile(r"sqrt|√|π|\bpi\b|\^|\b(?:not|hundred|thousand|[mb]illion)\b|\d[a-z]\b|[<>≤≥]")


def answer_in(text: str) -> str | None:
    """The last answer that is marked as one, by a box or by words such as "Answer:"."""
    marked = [(found.end(), found[found.lastindex or 0]) for found in _MARKED.finditer(text)][-1:]
    start = marked[0][0] - len(marked[0][1]) if marked else 0
    if boxes := list(_BOXED.finditer(text, start)):
        return boxes[-1]["braces"][1:-1].strip() or None
    return marked[0][1].strip("*_ \r") if marked else None


def conclusion_of(solution: str) -> str | None:
    """A whole solution need not mark its answer, if its last line sets one in bold or draws a conclusion."""
    if marked := answer_in(solution):
        return marked
    last = solution.strip().rpartition("\n")[2]
    found: list[str] = _BOLD.findall(last) or _CONCLUSION.findall(last)
    return found[-1].strip() if found else None


def values_in(answer: str) -> list[Fraction]:
    """Its numbers. `1/2` is one, and so is the result of `3 + 4 = 7`."""
    found = _VALUE.findall(without_notation(answer).rpartition("=")[2])
    return [
        Fraction(sign + top.replace(",", "")) / (Fraction(bottom.replace(",", "") or 1) or 1)
        for sign, top, bottom in found
    ]


def are_alike(one: str, other: str) -> bool:
    """Numbers are compared by value, whatever words stand around them. Anything else is compared as text."""
    one, other = _plain(one), _plain(other)
    if one.replace(" ", "") == other.replace(" ", ""):
        return True
    return bool(values_in(one)) and values_in(one) == values_in(other) and _marks(one) == _marks(other)


def _marks(answer: str) -> list[str]:
    """What changes the meaning of its numbers."""
    return _NOT_A_UNIT.findall(answer) + re.findall(r"\b(?:yes|no|[ap](?=\.?m\b))", answer)


def _plain(answer: str) -> str:
    return " ".join(without_notation(answer).casefold().split()).rstrip(".")
