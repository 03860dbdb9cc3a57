"""Amounts, dates and periods, compared by value: "thirty (30) days" is "30 days"."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from redraft.text import rounding, units
from redraft.text.dates import DATE, MONTH, TIME, YEAR, Date, read_date, read_time
from redraft.text.idioms import plain
from redraft.text.numbers import FRACTION, NUMBER, ORDINAL, SCALE, SUFFIX, read_fraction, read_number, readings
from redraft.text.units import COIN, CURRENCY, MEASURE, PERCENT, PERIOD, SECONDS_IN


@dataclass(frozen=True)
class Figure:
    kind: Literal["money", "percent", "period", "date", "time", "number", "name"]
    """A name is a word with a number, such as `Q3` or `COVID-19`. The word is its unit."""
    value: Decimal | tuple[Date, ...]
    """A date has two readings when it is written like 01/02/2024. A time is minutes on a twelve-hour clock."""
    unit: str = ""
    text: str = field(default="", compare=False)
    vague: bool = field(default=False, compare=False)
    """Wording such as "once a year", "two" or "Section 9" can support a figure, but is not held to be one."""
    per: str = ""
    """How often it is due, where that is said."""
    rounds: rounding.Interval | None = None
    """The exact values that it may stand for, if it is written as a round figure."""
    others: tuple["Figure", ...] = field(default=(), compare=False)
    """What else it may mean: `100m` is a hundred million, or a hundred metres."""

    def __str__(self) -> str:
        return f"{self.text} per {self.per}" if self.per else self.text


_LABEL = r"\d+(?:\.\d+)*[a-z]?(?:\(\w{1,4}\))*"
_REFERENCE = (
    r"(?:\b(?:(?:sub)?(?:section|clause|paragraph)|article|exhibit|schedule|annex|appendix)s?|§§?)"
    rf" ?{_LABEL}(?:(?:,|,? and|,? or| to| through|-) ?{_LABEL}(?![\d,.]* ?-?(?:%|{PERIOD})))*"
    rf"|(?<![\w)])\(\d\d?\)(?! ?-?{PERIOD})|\b\d+(?:\.\d\d?){{2,5}}\b(?!\.\d)"
)
_QUARTER = r"\b(?:first|second|third|fourth|1st|2nd|3rd|4th)"
_QUANTITY = (
    rf"(?P<count>{NUMBER})(?:(?: ?- ?| to | or | and )(?P<upper>{NUMBER})(?=[ -]?(?:{PERIOD}|{PERCENT})))?"
    rf"(?:[)\]]?[ -]{{0,3}}(?P<period>{PERIOD})| ?(?P<percent>{PERCENT})|[ -]?(?P<measure>{MEASURE})"
    rf"|(?: ?{SUFFIX})? ?(?P<unit>{CURRENCY})(?:(?<=[a-z]{{4}})|(?! ?\d))| ?(?P<coin>{COIN})"
    rf"|(?P<suffix>{SUFFIX}| [mb]ln\b))?"
)
_FORMS = (
    rf"(?P<date>{DATE})",
    rf"(?P<month>{MONTH})",
    rf"(?P<time>{TIME})",
    rf"(?P<reference>{_REFERENCE})",
    rf"(?P<currency>{CURRENCY}) ?\[?(?P<sum>{NUMBER}(?: ?{SUFFIX})?)(?: ?\(?(?P<code>{CURRENCY})(?! ?\d))?",
    rf"\bnet[ -]?(?P<net>\d{{1,3}})\b(?![,.]\d| ?%| {PERIOD})",
    rf"(?P<fraction>{FRACTION})",
    rf"(?P<quarter>{_QUARTER})(?:(?:,| and| or){{1,2}} (?P<next_quarter>{_QUARTER}))?[ -](?:fiscal )?quarters?\b",
    rf"(?P<ordinal>{ORDINAL})(?:(?: \({ORDINAL}\))?[ -](?P<nth>{PERIOD}|anniversary))?",
    rf"\b(?:an? |the (?:next|following|past|last) |(?=annual))(?P<single>{PERIOD}|annual)",
    r"\b(?P<twice>twice|double)\b",
    rf"\b(?P<name>[a-z]{{1,12}})-?(?!{YEAR})(?P<serial>\d{{1,4}})(?![.,]?\d| ?{PERCENT}|[ -]?(?:{PERIOD}|{SCALE}))",
    rf"(?P<age>{NUMBER})[ -]years?[ -](?:olds?|of age)\b",
    _QUANTITY,
)
# The lookahead only saves time: it skips spaces and the inside of words.
_FIGURE = re.compile(rf"(?=[\d{units.CURRENCY_SIGNS}§(.]|\b[a-z])(?:{'|'.join(_FORMS)})", re.IGNORECASE)
_LASTING = re.compile(r"\b(?:for|within|after|lasts?|(?:term|period) (?:of|is)) $", re.IGNORECASE)
_NOTICE = re.compile(r"(?:['’]s)?(?: (?:prior|written|advance))* notice", re.IGNORECASE)
_DATING = re.compile(r"\b(?:in|by|until|from|since|before|after|each|every|end of) $", re.IGNORECASE)


@lru_cache(maxsize=2048)  # Every iteration reads the same clauses.
def find_figures(text: str) -> tuple[Figure, ...]:
    """Each distinct figure, in order."""
    figures: dict[Figure, Figure] = {}
    for match in _FIGURE.finditer(plain(text)):
        for figure in _read(match):
            if figure not in figures or figures[figure].vague:
                figures[figure] = figure
    return tuple(figures.values())


def is_supported(figure: Figure, known: Iterable[Figure]) -> bool:
    """Whether one of `known` says as much.

    "1 March 2024" supports "March 2024", and "4.62 million" supports "about 4.6 million", but not the reverse.
    """
    known = [reading for other in known for reading in (other, *other.others)]
    if figure.kind == "name":  # Code checks no other name, so it objects only to `Q2` where the source has `Q3`.
        serials = {other.value for other in known if (other.kind, other.unit) == ("name", figure.unit)}
        return not serials or figure.value in serials
    return any(_supports(other, reading) for reading in (figure, *figure.others) for other in known)


def _supports(known: Figure, figure: Figure) -> bool:
    if isinstance(known.value, tuple):
        if isinstance(figure.value, tuple):
            return any(
                all(part in (None, given) for part, given in zip(date, reading, strict=True))
                for date in figure.value
                for reading in known.value
            )
        return figure.kind == "number" and any(year and _is_year(figure, year) for year, _, _ in known.value)
    if isinstance(figure.value, tuple) or (known.per and figure.per and known.per != figure.per):
        return False
    if figure.rounds and known.value != figure.value and figure.rounds.holds(known.value, known.rounds):
        figure = replace(figure, value=known.value)
        return known.kind == figure.kind and units.same_unit(figure.unit, known.unit)
    if figure.kind == "money" and (known.kind, known.unit) == ("number", ""):
        # Speech drops the currency of "1.2 billion", but "500" may count anything.
        return figure.value == known.value and bool(re.search(rf"\.\d|{SCALE}", known.text, re.IGNORECASE))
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


def _is_year(figure: Figure, year: int) -> bool:
    return figure.value == year or bool(figure.rounds and figure.rounds.decade and figure.value == year // 10 * 10)


def _count(figure: Figure) -> Decimal | None:
    """The number as it is written, where the value is in another unit."""
    stated = re.search(NUMBER, figure.text, re.IGNORECASE) if figure.kind in ("period", "time") else None
    return read_number(stated[0]) if stated else None


def _read(match: re.Match[str]) -> Iterator[Figure]:
    text, before = match[0], match.string[max(0, match.start() - 12) : match.start()]
    if match["date"] or match["month"]:
        vague = bool(match["month"]) and not _DATING.search(before)
        yield Figure("date", read_date(text.lower()), text=text, vague=vague)
    elif match["time"]:
        yield Figure("time", *read_time(text), text, vague=text.isalpha())
    elif match["reference"]:
        for label in re.findall(r"\d+(?:\.\d+)?", text):
            yield Figure("number", Decimal(label), text=label, vague=True)
    elif match["net"]:
        yield _period(Decimal(match["net"]), "days", text)
    elif match["fraction"]:
        share = read_fraction(text)
        shorter = tuple(Figure("percent", round(share * 100, places)) for places in range(3))
        yield Figure("percent", share * 100, text=text, vague=True, others=(*shorter, Figure("number", share)))
    elif match["quarter"]:
        for ordinal in filter(None, (match["quarter"], match["next_quarter"])):
            yield Figure("name", read_number(ordinal), "q", text)
    elif match["name"]:
        yield Figure("name", Decimal(match["serial"]), match["name"].lower(), text)
    elif match["age"]:
        yield Figure("number", read_number(match["age"]), text=text)
    elif match["nth"]:
        vague = not (text[0].isdigit() or match["nth"].lower() == "anniversary")
        yield _period(read_number(match["ordinal"]), match["nth"], text, vague=vague)
    elif match["ordinal"]:
        yield Figure("number", read_number(text), text=text, vague=not text[0].isdigit())
    elif single := match["single"]:
        lasts = _LASTING.search(before) or _NOTICE.match(match.string, match.end())
        vague = not lasts or text.lower().startswith("the") or single.lower().startswith(("annual", "calendar"))
        yield _period(Decimal(1), single, text, vague=vague)
    elif match["twice"]:
        yield Figure("number", Decimal(2), text=text, vague=True)
    else:
        for figure in _quantities(match):
            assert isinstance(figure.value, Decimal)
            yield replace(figure, rounds=rounding.interval(figure.value, match, exact=figure.kind == "period"))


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
                yield Figure("percent", value / (100 if match["percent"][0] in "bB" else 1), text=text, per=per)
            elif match["measure"]:
                yield Figure("number", value, units.measure(match["measure"]), text)
            elif match["suffix"]:
                yield Figure("number", read_number(text), text=text, others=(Figure("number", value),))
            else:
                vague = value <= 10 and not re.search(r"\d", count)
                yield Figure("number", value, text=count, vague=vague)


def _period(count: Decimal, unit: str, text: str, *, vague: bool = False) -> Figure:
    base, size = units.period(unit)
    return Figure("period", count * size, base, text, vague)
