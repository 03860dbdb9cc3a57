"""Dates and times of day, as they are written in English."""

import re
from decimal import Decimal

from redraft.text.numbers import ORDINAL, read_number
from redraft.text.units import PERCENT, PERIOD

Date = tuple[int | None, int | None, int | None]
"""Year, month and day, where they are given."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# In lower case it is a verb, unless a number or a preposition shows otherwise.
_MAY = (
    rf"(?-i:May)|may(?= \d{{1,4}}(?:st|nd|rd|th)?\b(?!\)?[ -]?(?:{PERIOD}|{PERCENT})))"
    r"|(?:(?<=\bin )|(?<=\bon \d )|(?<=\bon \d\d ))may"
)
MONTH = (
    rf"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|{_MAY}|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
YEAR = r"(?:19|20|21)\d\d\b"
_DAY = rf"(?:{ORDINAL}|\b[0-3]?\d\b)"
DATE = (
    rf"\b{YEAR}[-/.]\d\d?[-/.]\d\d?(?!\d)|\b\d\d?[-/.]\d\d?[-/.]{YEAR}|\b\d\d?/\d\d?/\d\d\b"
    rf"|{_DAY}(?: day)?(?: of)?[ -]{MONTH}(?:\.? ?,?[ -]{YEAR})?"
    rf"|{MONTH}\.? {_DAY}(?:(?: ?, ?| ){YEAR})?|{MONTH}\.?,?(?: of)? {YEAR}"
)
TIME = (
    r"\b(?:[01]?\d|2[0-4])(?:(?:[:.][0-5]\d)? ?(?:[ap]\.?m\b|o.clock(?: [ap]\.?m\b)?)|:[0-5]\d\b)"
    r"|\b(?:noon|midnight)\b"
)


def read_date(text: str) -> tuple[Date, ...]:
    """The readings of a match of `DATE` or `MONTH`, in lower case. `01/02/2024` has two."""
    if name := re.search("|".join(_MONTHS), text):
        year, day = re.search(YEAR, text), re.search(_DAY, text)
        month = _MONTHS.index(name[0]) + 1
        return ((int(year[0]) if year else None, month, int(read_number(day[0])) if day else None),)
    first, second, third = map(int, re.findall(r"\d+", text))
    if first > 99:
        return ((first, second, third),)
    return ((full_year(third), first, second), (full_year(third), second, first))


def full_year(year: int) -> int:
    return year + (0 if year > 99 else 2000 if year < 70 else 1900)


def read_time(text: str) -> tuple[Decimal, str]:
    """A match of `TIME` as minutes on a twelve-hour clock, with `am` or `pm` where that is known."""
    clock = {"noon": "12 pm", "midnight": "12 am"}.get(text.lower(), text.lower())
    hour, minute, *_ = map(int, [*re.findall(r"\d+", clock), "0"])
    half = re.search(r"([ap])\.?m", clock)
    return Decimal(hour % 12 * 60 + minute), f"{half[1]}m" if half else "pm" if 12 < hour < 24 else ""
