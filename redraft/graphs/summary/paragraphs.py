"""Paragraphs and headings, in text with or without blank lines and hard wraps."""

import re
from collections.abc import Iterator
from typing import Literal

from redraft.text.figures import find_figures

Opening = Literal["paragraph", "heading", "signatures"]

_LINE = re.compile(r"\S[^\n]*")
_ENDS_SENTENCE = re.compile(r"""(?:[.!?。؟।][”"’')\]*_]{0,3}|; and|;)$""")
_BULLET = re.compile(r"[-*•▪●]\s")
_SIGNATURES = re.compile(r"[*_]{0,2}in\s+witness\s+(?:whereof|of\s+which)", re.IGNORECASE)
_SIGNATURE_FIELD = re.compile(r"\b(?:by|name|title|its|date|signature|attn|fax|tel|phone|e-?mail):", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>]{1,200}>")
_WIDEST_WRAP = 200


def find_paragraphs(text: str) -> Iterator[tuple[int, Opening]]:
    """Where each paragraph after the first starts, and what kind it is."""
    matches = list(_LINE.finditer(text))
    lines = [match[0].rstrip() for match in matches]
    for index in range(1, len(lines)):
        line, above = lines[index], lines[index - 1]
        start = matches[index].start()
        spaced = text.count("\n", matches[index - 1].end(), start) > 1
        ended = _ends_sentence(above)
        if _SIGNATURES.match(line):
            yield start, "signatures"
        elif re.match(r"#{1,6} ", line) or (ended and _is_capital_heading(line)):
            yield start, "heading"
        elif (
            _BULLET.match(line)
            or (spaced and (ended or not line[0].islower()) and (ended or len(above) < 60 or above[-1] == ":"))
            or (spaced and not line[0].islower() and not line[0].isdigit() and not _runs_on(above))
            or (ended and not line[0].islower() and not _is_wrapped(lines, index - 1))
        ):
            yield start, "paragraph"


def is_heading(text: str) -> bool:
    """Whether the text only names what follows, and so has nothing of its own to summarise."""
    if len(text) > 600:
        return False
    plain = _MARKUP.sub("", text).strip()
    words = re.findall(r"[^\W\d_]+", plain)
    # A month alone is no figure: "March Deliveries" is a heading.
    if len(words) > 12 or any(f.kind != "number" and not (f.kind == "date" and f.vague) for f in find_figures(plain)):
        return False
    if plain.startswith("#") and "\n" not in plain:
        return True
    if re.search(r"\b(?:shall|will|must|may|is|are|not|no)\b|[^\x00-\u052f\u2000-\u27ff]{15}", plain, re.IGNORECASE):
        return False
    if re.search(r"\w\**:\** +\w", plain) and not _SIGNATURE_FIELD.search(plain):
        return False  # "Governing law: Delaware" is a term.
    if all(word[0].isupper() for word in words if len(word) > 4) and any(word[0].isupper() for word in words):
        return len(words) <= 6 or not plain.endswith(".")
    return len(words) <= 5 and not _ends_sentence(plain) and not _BULLET.match(plain)


def _ends_sentence(line: str) -> bool:
    return _ENDS_SENTENCE.search(line[-6:]) is not None


def _runs_on(line: str) -> bool:
    return re.search(r"(?:,|\b(?:the|an?|of|to|and|or|by|in|any|this|for|with))$", line[-6:]) is not None


def _is_capital_heading(line: str) -> bool:
    return 3 < len(line) < 50 and line.isupper() and line[0].isalpha() and not re.search(r"[.,;_:]", line)


def _is_wrapped(lines: list[str], index: int) -> bool:
    """Whether a line is as full as a neighbour that breaks mid-sentence, so that its end means nothing."""
    width = len(lines[index])
    return any(
        50 < len(line) < _WIDEST_WRAP and not _ends_sentence(line) and 0.88 < width / len(line) < 1.15
        for line in lines[max(0, index - 1) : index + 2]
    )
