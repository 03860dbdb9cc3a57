"""Amounts, dates and periods, compared by value: "thirty (30) days" is "30 days"."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from redraft.checks.coverage.numbers import NUMBER, ORDINAL, SUFFIX, read_number

_Date = tuple[int | None, int | None, int | None]  # Year, month and day, where they are given.


@dataclass(frozen=True)
class Figure:
    kind: Literal["money", "percent", "period", "date", "number"]
    value: Decimal | tuple[_Date, ...]
    """A date has two readings when it is written like 01/02/2024."""
    unit: str = ""
    text: str = field(default="", compare=False)
    vague: bool = field(default=False, compare=False)
    """Wording such as "a year", "two" or "Section 9" can support a figure, but is not held to be one."""


_CURRENCIES = {
    "$": r"(?:U\.?S\.? ?|CA?|AU?|NZ|HK|SG?)?\$|USD ?\$?|CAD|AUD|NZD|HKD|SGD"
    r"|(?:(?:U\.?S\.?|United States) )?dollars?",
    "€": r"€|EUR|euros?",
    "£": r"£|GBP|pounds sterling",
    "¥": r"¥|JPY|CNY|RMB|yen|yuan",
    "₹": r"₹|INR|Rs\.?|rupees?",
    **{code: code for code in ("CHF", "SEK", "NOK", "DKK", "PLN", "BRL", "MXN", "ZAR", "AED", "KRW")},
}
_DOLLARS = {"U": "USD", "C": "CAD", "A": "AUD", "N": "NZD", "H": "HKD", "S": "SGD"}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PERIODS = {
    "mi": ("minute", 1),
    "ho": ("minute", 60),
    "hr": ("minute", 60),
    "da": ("day", 1),
    "we": ("day", 7),
}
_PERIODS |= {"mo": ("month", 1), "ye": ("month", 12), "yr": ("month", 12), "an": ("month", 12)}

_CURRENCY = f"(?<![a-z])(?:{'|'.join(_CURRENCIES.values())})(?![a-z])"
_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY(?= \d))|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY, _YEAR = rf"(?:{ORDINAL}|\b[0-3]?\d\b)", r"(?:19|20|21)\d\d\b"
_QUALIFIER = r"(?:business|working|banking|trading|calendar|consecutive|full|additional|successive|further|contract)"
_UNIT = rf"(?:{_QUALIFIER}[ -]){{0,3}}(?:minute|hour|hr|day|week|month|year|yr)s?\b"
_LABEL = r"\d+(?:\.\d+)*[a-z]?(?:\(\w{1,4}\))*"
_REFERENCE = (
    r"(?:\b(?:(?:sub)?(?:section|clause|paragraph)|article|exhibit|schedule|annex|appendix)s?|§§?)"
    rf" ?{_LABEL}(?:(?:,|,? and|,? or| to| through|-) ?{_LABEL}(?![\d,.]* ?-?(?:%|{_UNIT})))*"
    rf"|(?<![\w)])\(\d\d?\)(?! ?-?{_UNIT})|\b\d+(?:\.\d\d?){{2,5}}\b(?!\.\d)"
)
_DATE = (
    rf"\b{_YEAR}[-/.]\d\d?[-/.]\d\d?(?!\d)|\b\d\d?[-/.]\d\d?[-/.]{_YEAR}|\b\d\d?/\d\d?/\d\d\b"
    rf"|{_DAY}(?: day)?(?: of)?[ -]{_MONTH}(?:\.?,?[ -]{_YEAR})?"
    rf"|{_MONTH}\.? {_DAY}(?:(?: ?, ?| ){_YEAR})?|{_MONTH}\.?,?(?: of)? {_YEAR}"
)
_QUANTITY = (
    rf"(?P<count>{NUMBER})(?:(?: ?- ?| to | or | and )(?P<upper>{NUMBER})(?=[ -]?(?:{_UNIT}|%|percent)))?"
    rf"(?:[)\]]?[ -]{{0,3}}(?P<period>{_UNIT})| ?(?P<percent>%|per ?cent\b)"
    rf"|(?: ?{SUFFIX})? ?(?P<unit>{_CURRENCY})(?! ?\d)|:00\b)?"
)
_FORMS = (
    rf"(?P<date>{_DATE})",
    rf"(?P<reference>{_REFERENCE})",
    rf"(?P<currency>{_CURRENCY}) ?\[?(?P<sum>{NUMBER}(?: ?{SUFFIX})?)",
    rf"\bnet[ -]?(?P<net>\d{{1,3}})\b(?![,.]\d| ?%| {_UNIT})",
    rf"(?P<ordinal>{ORDINAL})(?: \({ORDINAL}\))?[ -](?P<nth>{_UNIT}|anniversary)",
    rf"\b(?:an? |(?=annual))(?P<single>{_UNIT}|annual)",
    _QUANTITY,
)
# The lookahead only saves time: it skips spaces and the inside of words.
_FIGURE = re.compile(rf"(?=[\d$€£¥₹§(.]|\b[a-z])(?:{'|'.join(_FORMS)})", re.IGNORECASE)
_PLAIN = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-") | dict.fromkeys("*_`\\\xad\u200b"))


@lru_cache(maxsize=2048)  # Every lap reads the same clauses.
def find_figures(text: str) -> tuple[Figure, ...]:
    """Each distinct figure, in order."""
    text = re.sub(r"(?<=\d)[\xa0\u202f\u2009](?=\d{3}\b)", "'", text).replace("½", " 1/2")
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())
    text = re.sub(r"</?[a-z][^<>]{0,200}>", "", text)
    figures: dict[Figure, Figure] = {}
    for match in _FIGURE.finditer(text):
        for figure in _read(match):
            if figure not in figures or figures[figure].vague:
                figures[figure] = figure
    return tuple(figures.values())


def is_supported(figure: Figure, known: Iterable[Figure]) -> bool:
    """Whether one of `known` says as much: "1 March 2024" supports "March 2024", but not the reverse."""
    return any(_supports(other, figure) for other in known)


def _supports(known: Figure, figure: Figure) -> bool:
    if isinstance(known.value, tuple):
        if isinstance(figure.value, tuple):
            return any(
                all(part in (None, given) for part, given in zip(date, reading, strict=True))
                for date in figure.value
                for reading in known.value
            )
        return figure.kind == "number" and any(figure.value == year for year, _, _ in known.value)
    if figure.kind == "number":
        return figure.value == known.value or (known.kind == "period" and figure.value == _count(known))
    same_unit = figure.unit == known.unit or ({figure.unit, known.unit} - set(_DOLLARS.values())) == {"$"}
    return (figure.kind, figure.value) == (known.kind, known.value) and same_unit


def _count(period: Figure) -> Decimal | None:
    stated = re.search(NUMBER, period.text, re.IGNORECASE)
    return read_number(stated[0]) if stated else None


def _read(match: re.Match[str]) -> Iterator[Figure]:
    text = match[0]
    if match["date"]:
        yield Figure("date", _read_date(text.lower()), text=text)
    elif match["reference"]:
        for label in re.findall(r"\d+(?:\.\d+)?", text):
            yield Figure("number", Decimal(label), text=label, vague=True)
    elif match["currency"]:
        yield Figure("money", read_number(match["sum"]), _currency(match["currency"]), text)
    elif match["net"]:
        yield _period(match["net"], "days", text)
    elif match["ordinal"]:
        yield _period(match["ordinal"], match["nth"], text, vague=not text[0].isdigit())
    elif match["single"]:
        yield _period("1", match["single"], text, vague=True)
    elif match["unit"]:
        yield Figure("money", read_number(text), _currency(match["unit"]), text)
    for count in filter(None, (match["count"], match["upper"])):
        if match["period"]:
            yield _period(count, match["period"], text)
        elif match["percent"]:
            yield Figure("percent", read_number(count), text=text)
        elif not match["unit"]:
            value = read_number(count)
            yield Figure("number", value, text=count, vague=value <= 10 and not re.search(r"\d", count))


def _currency(text: str) -> str:
    symbol = next(key for key, pattern in _CURRENCIES.items() if re.fullmatch(pattern, text, re.IGNORECASE))
    return _DOLLARS.get(text[0].upper(), symbol) if symbol == "$" else symbol


def _period(count: str, unit: str, text: str, *, vague: bool = False) -> Figure:
    *qualifiers, name = re.split(r"[ -]", unit.lower())
    base, size = _PERIODS[name[:2]]
    if {"business", "working", "banking", "trading"} & set(qualifiers):
        base = f"business {base}"
    return Figure("period", read_number(count) * size, base, text, vague)


def _read_date(text: str) -> tuple[_Date, ...]:
    if name := re.search("|".join(_MONTHS), text):
        year, day = re.search(_YEAR, text), re.search(_DAY, text)
        month = _MONTHS.index(name[0]) + 1
        return ((int(year[0]) if year else None, month, int(read_number(day[0])) if day else None),)
    first, second, third = map(int, re.findall(r"\d+", text))
    if first > 99:
        return ((first, second, third),)
    third += 0 if third > 99 else 2000 if third < 70 else 1900
    return ((third, first, second), (third, second, first))
