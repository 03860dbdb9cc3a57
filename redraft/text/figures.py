"""Amounts, dates and periods, compared by value: "thirty (30) days" is "30 days"."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from redraft.text import units
from redraft.text.numbers import NUMBER, ORDINAL, SCALE, SUFFIX, read_number, readings
from redraft.text.units import COIN, CURRENCY, MEASURE, PERIOD, SECONDS_IN

_Date = tuple[int | None, int | None, int | None]  # Year, month and day, where they are given.


@dataclass(frozen=True)
class Figure:
    kind: Literal["money", "percent", "period", "date", "time", "number"]
    value: Decimal | tuple[_Date, ...]
    """A date has two readings when it is written like 01/02/2024. A time is minutes on a twelve-hour clock."""
    unit: str = ""
    text: str = field(default="", compare=False)
    vague: bool = field(default=False, compare=False)
    """Wording such as "once a year", "two" or "Section 9" can support a figure, but is not held to be one."""
    per: str = ""
    """How often it is due, where that is said."""

    def __str__(self) -> str:
        return f"{self.text} per {self.per}" if self.per else self.text


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY(?= \d))|(?<=\d )may(?= \d{4})|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY, _YEAR = rf"(?:{ORDINAL}|\b[0-3]?\d\b)", r"(?:19|20|21)\d\d\b"
_LABEL = r"\d+(?:\.\d+)*[a-z]?(?:\(\w{1,4}\))*"
_REFERENCE = (
    r"(?:\b(?:(?:sub)?(?:section|clause|paragraph)|article|exhibit|schedule|annex|appendix)s?|§§?)"
    rf" ?{_LABEL}(?:(?:,|,? and|,? or| to| through|-) ?{_LABEL}(?![\d,.]* ?-?(?:%|{PERIOD})))*"
    rf"|(?<![\w)])\(\d\d?\)(?! ?-?{PERIOD})|\b\d+(?:\.\d\d?){{2,5}}\b(?!\.\d)"
)
_DATE = (
    rf"\b{_YEAR}[-/.]\d\d?[-/.]\d\d?(?!\d)|\b\d\d?[-/.]\d\d?[-/.]{_YEAR}|\b\d\d?/\d\d?/\d\d\b"
    rf"|{_DAY}(?: day)?(?: of)?[ -]{_MONTH}(?:\.?,?[ -]{_YEAR})?"
    rf"|{_MONTH}\.? {_DAY}(?:(?: ?, ?| ){_YEAR})?|{_MONTH}\.?,?(?: of)? {_YEAR}"
)
_TIME = (
    r"\b(?:[01]?\d|2[0-4])(?:(?:[:.][0-5]\d)? ?(?:[ap]\.?m\b|o.clock(?: [ap]\.?m\b)?)|:[0-5]\d\b)"
    r"|\b(?:noon|midnight)\b"
)
_PERCENT = r"%|(?:per ?cent(?:um|age points?)?|pct|basis points?)\b"
_QUANTITY = (
    rf"(?P<count>{NUMBER})(?:(?: ?- ?| to | or | and )(?P<upper>{NUMBER})(?=[ -]?(?:{PERIOD}|{_PERCENT})))?"
    rf"(?:[)\]]?[ -]{{0,3}}(?P<period>{PERIOD})| ?(?P<percent>{_PERCENT})|[ -]?(?P<measure>{MEASURE})"
    rf"|(?: ?{SUFFIX})? ?(?P<unit>{CURRENCY})(?:(?<=[a-z]{{4}})|(?! ?\d))| ?(?P<coin>{COIN}))?"
)
_FORMS = (
    rf"(?P<date>{_DATE})",
    rf"(?P<month>(?-i:(?=[A-Z])){_MONTH})",
    rf"(?P<time>{_TIME})",
    rf"(?P<reference>{_REFERENCE})",
    rf"(?P<currency>{CURRENCY}) ?\[?(?P<sum>{NUMBER}(?: ?{SUFFIX})?)(?: ?\(?(?P<code>{CURRENCY})(?! ?\d))?",
    rf"\bnet[ -]?(?P<net>\d{{1,3}})\b(?![,.]\d| ?%| {PERIOD})",
    rf"(?P<ordinal>{ORDINAL})(?: \({ORDINAL}\))?[ -](?P<nth>{PERIOD}|anniversary)",
    rf"\b(?:an? |(?=annual))(?P<single>{PERIOD}|annual)",
    r"\b(?P<twice>twice|double)\b",
    _QUANTITY,
)
# The lookahead only saves time: it skips spaces and the inside of words.
_FIGURE = re.compile(rf"(?=[\d{units.CURRENCY_SIGNS}§(.]|\b[a-z])(?:{'|'.join(_FORMS)})", re.IGNORECASE)
_PLAIN = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-") | dict.fromkeys("*_`\\\xad\u200b"))
_HALVED = rf"(?={PERIOD}|{_PERCENT}|{SCALE})"
# Wording whose parts would be misread one by one.
_IDIOMS = [
    (re.compile(idiom, re.IGNORECASE), plain)
    for idiom, plain in [
        (r"</?[a-z][^<>]{0,200}>", ""),
        (rf"\b(?:(?:one|a)[ -])?half (?:of )?(?:an?|one) {_HALVED}|\ba half[ -]{_HALVED}", "0.5 "),
        (rf"(?<!\d)(?<!\d[ -])1/2 {_HALVED}", "0.5 "),
        (rf"\b(?:an?|one) ({PERIOD}) and a half\b", r"1.5 \1"),
        (rf"\b(\d{{1,3}}) ({PERIOD}) and a half\b", r"\1.5 \2"),
        (r"(?<=\d) (st|nd|rd|th)\b(?=[ ,])", r"\1"),
        (rf"({_MONTH}\.?) (\d\d?)-(\d\d?)(,? {_YEAR})", r"\1 \2\4 to \1 \3\4"),
        (rf"(?<![\w-])(\d\d?)-(\d\d?)( {_MONTH}\.?,? {_YEAR})", r"\1\3 to \2\3"),
        (r"(?:(?<=€)|(?<=€ )|(?<=EUR ))([1-9]\d{0,2})\.(\d00)\b(?![.,]\d| [mb]illion)", r"\1\2"),
        (r"(?<![\d.,])(?<!\d )([1-9]\d{0,2})(?: (\d{3})|\.(\d00))(?= ?(?:€|euros?\b|EUR\b)(?! ?\d))", r"\1\2\3"),
    ]
]
_SCALED_RANGE = re.compile(
    rf"([$€£¥₹]?)(?<![\d.,])(\d{{1,3}}(?:\.\d{{1,3}})?)(?:-| to )\1?(\d{{1,3}}(?:\.\d{{1,3}})?)( {SCALE}|{SUFFIX})",
    re.IGNORECASE,
)
_LASTING = re.compile(r"\b(?:for|within|after|lasts?|(?:term|period) (?:of|is)) $", re.IGNORECASE)
_NOTICE = re.compile(r"(?:['’]s)?(?: (?:prior|written|advance))* notice", re.IGNORECASE)
_DATING = re.compile(r"\b(?:in|by|until|from|since|before|after|each|every|end of) $", re.IGNORECASE)


@lru_cache(maxsize=2048)  # Every lap reads the same clauses.
def find_figures(text: str) -> tuple[Figure, ...]:
    """Each distinct figure, in order."""
    figures: dict[Figure, Figure] = {}
    for match in _FIGURE.finditer(plain(text)):
        for figure in _read(match):
            if figure not in figures or figures[figure].vague:
                figures[figure] = figure
    return tuple(figures.values())


def plain(text: str) -> str:
    """One line with no markup, in which "half an hour" is "0.5 hour". A figure's `text` is a part of this."""
    text = re.sub(r"(?<=\d)[\xa0\u202f\u2009](?=\d{3}\b)", "'", text).replace("½", " 1/2")
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())
    for idiom, meaning in _IDIOMS:
        text = idiom.sub(meaning, text)
    return _SCALED_RANGE.sub(_both_scaled, text)


def is_supported(figure: Figure, known: Iterable[Figure]) -> bool:
    """Whether one of `known` says as much: "1 March 2024" supports "March 2024", but not the reverse."""
    return any(_supports(other, figure) for other in known)


def _both_scaled(ends: re.Match[str]) -> str:
    """`$2-3 million` starts at two million, but `$500 to 2 million` does not."""
    return ends.expand(r"\1\2\4 to \1\3\4") if Decimal(ends[2]) < Decimal(ends[3]) else ends[0]


def _supports(known: Figure, figure: Figure) -> bool:
    if isinstance(known.value, tuple):
        if isinstance(figure.value, tuple):
            return any(
                all(part in (None, given) for part, given in zip(date, reading, strict=True))
                for date in figure.value
                for reading in known.value
            )
        return figure.kind == "number" and any(figure.value == year for year, _, _ in known.value)
    if isinstance(figure.value, tuple) or (known.per and figure.per and known.per != figure.per):
        return False
    if figure.kind == "number" and not figure.unit:
        return figure.value == _count(known) or (figure.value == known.value and known.kind != "time")
    if known.unit in SECONDS_IN and figure.unit in SECONDS_IN:
        return known.value * SECONDS_IN[known.unit] == figure.value * SECONDS_IN[figure.unit]
    if {known.unit, figure.unit} == {"£", "lb"}:
        return figure.value == known.value and "£" not in known.text + figure.text
    unsaid = figure.kind in ("number", "time") and not (known.unit and figure.unit)
    return (figure.kind, figure.value) == (known.kind, known.value) and (
        unsaid or units.same_unit(figure.unit, known.unit)
    )


def _count(figure: Figure) -> Decimal | None:
    """The number as it is written, where the value is in another unit."""
    stated = re.search(NUMBER, figure.text, re.IGNORECASE) if figure.kind in ("period", "time") else None
    return read_number(stated[0]) if stated else None


def _read(match: re.Match[str]) -> Iterator[Figure]:
    text, before = match[0], match.string[max(0, match.start() - 12) : match.start()]
    if match["date"] or match["month"]:
        vague = bool(match["month"]) and not _DATING.search(before)
        yield Figure("date", _read_date(text.lower()), text=text, vague=vague)
    elif match["time"]:
        yield _time(text)
    elif match["reference"]:
        for label in re.findall(r"\d+(?:\.\d+)?", text):
            yield Figure("number", Decimal(label), text=label, vague=True)
    elif match["net"]:
        yield _period(Decimal(match["net"]), "days", text)
    elif match["ordinal"]:
        vague = not (text[0].isdigit() or match["nth"].lower() == "anniversary")
        yield _period(read_number(match["ordinal"]), match["nth"], text, vague=vague)
    elif single := match["single"]:
        lasts = _LASTING.search(before) or _NOTICE.match(match.string, match.end())
        yield _period(Decimal(1), single, text, vague=not lasts or single.lower().startswith(("annual", "calendar")))
    elif match["twice"]:
        yield Figure("number", Decimal(2), text=text, vague=True)
    else:
        yield from _quantities(match)


def _quantities(match: re.Match[str]) -> Iterator[Figure]:
    text = match[0] + ")" * (match[0].count("(") > match[0].count(")") and bool(match["code"]))
    per = units.rate(match.string, *match.span())
    if name := match["currency"] or match["unit"] or match["coin"]:
        sign, code = units.currency(name), units.currency(match["code"] or "")
        unit = code if sign in ("$", "¥") and code else sign
        for value in readings(match["sum"] or text):
            yield Figure("money", value / (100 if match["coin"] else 1), unit, text, per=per)
        return
    for count in filter(None, (match["count"], match["upper"])):
        for value in readings(count):
            if match["period"]:
                yield _period(value, match["period"], text)
            elif match["percent"]:
                yield Figure("percent", value / (100 if "basis" in text.lower() else 1), text=text, per=per)
            elif match["measure"]:
                yield Figure("number", value, units.measure(match["measure"]), text)
            else:
                vague = value <= 10 and not re.search(r"\d", count)
                yield Figure("number", value, text=count, vague=vague)


def _period(count: Decimal, unit: str, text: str, *, vague: bool = False) -> Figure:
    base, size = units.period(unit)
    return Figure("period", count * size, base, text, vague)


def _time(text: str) -> Figure:
    clock = {"noon": "12 pm", "midnight": "12 am"}.get(text.lower(), text.lower())
    hour, minute, *_ = map(int, [*re.findall(r"\d+", clock), "0"])
    half = re.search(r"([ap])\.?m", clock)
    unit = f"{half[1]}m" if half else "pm" if 12 < hour < 24 else ""
    return Figure("time", Decimal(hour % 12 * 60 + minute), unit, text, vague=text.isalpha())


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
