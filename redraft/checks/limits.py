"""Money and time as plans write them, and the limits that a task puts on them."""

import re
from decimal import Decimal
from math import prod
from typing import Literal

from typing_extensions import TypedDict

from redraft.checks.coverage.figures import Figure, find_figures

Measure = Literal["cost", "time"]

_AT_MOST = re.compile(
    r"\b(?:budget(?: of| is|:)?|under|within|at most|no more than|not? (?:to )?exceed|less than|up to|max(?:imum)?"
    r"(?: of)?|i (?:only )?have(?: only)?) (?P<after>[^;()\n]{1,40})|(?P<before>\S+(?: \w+)?) (?:budget|or less|max)\b",
    re.IGNORECASE,
)
_OF_A_PART = re.compile(r" ?(?:/|(?:per|each|apiece|an? (?:day|night|week|month|head|person)|of|from|away)\b)", re.I)
_RANGE = re.compile(r"(?<![\d.,])(\d[\d,]{0,15})(?:\.\d+)? ?(?:-|–|to) ?[$€£¥₹]?(?=(\d[\d,]{0,15}))")
_SHORT_UNITS = {r"(?<=\d) ?h(?:rs?)?(?![a-z])": " hours ", r"(?<=\d) ?m(?:ins?)?\b": " minutes"}
_MINUTES_IN = {"minute": 1, "day": 24 * 60}


class Limit(TypedDict):
    measure: Measure
    most: str
    """A decimal: of money, or of minutes."""
    unit: str
    """The currency, if one was named."""
    inferred: bool
    """Read from the task's words, not given as an input."""


def amounts(text: str, measure: Measure, *, bare: bool = False) -> list[tuple[Decimal, str]]:
    """Each with its currency. Of a range, the upper end. With `bare`, the text is known to be such an amount."""
    text = _RANGE.sub(_upper_end, without_working(text))
    if measure == "time":
        return _minutes(text, days_too=bare)
    # One piece at a time, because equal figures in a text are found once.
    pieces = re.split(r"[+;\n]|, | and | plus ", text)
    money = [(_value(f) * _count(piece), _currency(f)) for piece in pieces for f in _figures(piece, "money")]
    if money or not bare:
        return money
    return [(prod(map(_value, factors), start=Decimal(1)), "") for piece in pieces if (factors := _factors(piece))]


def without_working(text: str) -> str:
    """Of `2 x $20 = $40` and of `$40 (2 x $20)`, only the result."""
    text = re.sub(r"(?m)^.*=(?= ?[$€£¥₹]?\d)", "", text)
    return re.sub(r"((?:^|[$€£¥₹])\d[\d.,]{0,20}) ?\((?![^()]*\b(?:min|hour))[^()]*\)", r"\1", text)


def limits_in(task: str) -> list[Limit]:
    """The largest for each measure: a smaller one is a limit on some part."""
    limits: dict[Measure, Limit] = {}
    for start in re.finditer(r"\b\w|[$€£¥₹]", task):
        if not (match := _AT_MOST.match(task, start.start(), start.start() + 80)):
            continue
        words = match["after"] or match["before"]
        figures = [figure for figure in find_figures(words) if words.startswith(figure.text)]
        if not figures:
            continue
        rest = words[len(figures[0].text) :]
        measure: Measure = "cost" if figures[0].kind == "money" else "time"
        more = re.match(r" (?:and )?\d+ min\w*", rest)
        found = amounts(figures[0].text + (more[0] if more else ""), measure)
        larger = found and (measure not in limits or found[0][0] > Decimal(limits[measure]["most"]))
        if larger and not _OF_A_PART.match(rest):
            limits[measure] = {"measure": measure, "most": str(found[0][0]), "unit": found[0][1], "inferred": True}
    return list(limits.values())


def shown(value: Decimal, measure: Measure) -> str:
    return f"{value.normalize():,f}{' minutes' if measure == 'time' else ''}"


def _upper_end(ends: re.Match[str]) -> str:
    """Drops the lower end. `$200 - 3 hours` is no range."""
    low, high = (int(end.replace(",", "")) for end in ends.groups())
    return "" if low <= high else ends[0]


def _minutes(text: str, *, days_too: bool) -> list[tuple[Decimal, str]]:
    """`1 hour 30 minutes` is one amount."""
    for short, full in _SHORT_UNITS.items():
        text = re.sub(short, full, text, flags=re.IGNORECASE)
    found = []
    for piece in re.split(r"[+;\n]|, | then ", text):
        periods = [f for f in find_figures(piece) if f.unit == "minute" or (days_too and f.unit == "day")]
        if periods:
            found.append((sum((_value(f) * _MINUTES_IN[f.unit] for f in periods), Decimal(0)), ""))
    return found


def _figures(text: str, kind: str) -> list[Figure]:
    return [figure for figure in find_figures(text) if figure.kind == kind]


def _count(price: str) -> int:
    """How many times it is paid: `3 x $20`, or `$20 a night x 3`."""
    times = re.findall(r"(?<![$€£¥₹\d.,])(\d{1,6})(?: [a-z]+)? ?[x×*](?![a-z])|[x×*] ?(\d{1,6})\b", price)
    return prod(int(before or after) for before, after in times)


def _factors(price: str) -> list[Figure]:
    """Of a price with no currency: `20`, or `3 x 20`."""
    return [figure for part in re.split(r"(?<![a-z])[x×*](?![a-z])", price) for figure in _figures(part, "number")[:1]]


def _value(figure: Figure) -> Decimal:
    assert isinstance(figure.value, Decimal)
    return figure.value


def _currency(figure: Figure) -> str:
    return "$" if figure.unit == "USD" else figure.unit
