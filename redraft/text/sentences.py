"""Sentences, in prose that is full of abbreviations and decimals."""

import re

_END = re.compile(r"""[.!?][”"’')*_]{0,4}\s+(?=[^a-z\s])|[。！？]\s*""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mr|mrs|ms|dr|prof|st|no|nos|vs?|inc|ltd|co|corp|sec|art|para|fig|approx|rs|jan|feb|mar|apr|jun|jul"
    r"|aug|sept?|oct|nov|dec)|\b[a-z](?:\.[a-z])+|(?-i:(?<!Party )(?<!Exhibit )(?<!Schedule )\b[A-Z]))$",
    re.IGNORECASE,
)


def split_sentences(text: str) -> list[str]:
    """Pieces that join to exactly `text`."""
    ends = [
        end.end()
        for end in _END.finditer(text)
        if not _ABBREVIATION.search(text, max(0, end.start() - 12), end.start())
    ]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]
