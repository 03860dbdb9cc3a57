"""Money and time as plans write them."""

import re
from decimal import Decimal
from math import prod
from typing import Literal

from redraft.text.figures import Figure, find_figures
from redraft.text.idioms import plain

Measure = Literal["cost", "time"]
Amount = tuple[Decimal, str]
"""A cost and its currency, or minutes."""

PRICE = r"[$€£¥₹]\d[\d,]{0,15}(?:\.\d\d?)?"
_RANGE = re.compile(r"([$€£¥₹]?)(?<![\d.,])(\d[\d,]{0,15})(?:\.\d+)? ?(?:-|—|to) ?[$€£¥₹]?(?=(\d[\d,]{0,15}))")
_SHORTHAND = {
    r"(?<=\d)h(\d\d)\b(?! ?m)": r"h \1m",
    r"(?<=\d) ?h(?:rs?)?(?![a-z])": " hours ",
    r"([$€£¥₹][\d.,]{1,20})m\b": r"\1 million",
    r"(?<=\d) ?m(?:ins?)?\b": " minutes",
    r"(hours?)[ ,]+(?:and )?(?=\d+ minutes)": r"\1 ",
    r"\d+ minutes ?(?:-|to) ?(?=(?:an|one|[\d.]+) hour)": "",
    r"(^|[:(+,] ?|\b(?:buy|book|order) )(?<!\d,)(\d{1,6})(?: [a-z]+){0,2} ?(?:at|@) ?(?=[$€£¥₹])": r"\1\2 x ",
    rf"({PRICE} ?(?:per |a |/)([a-z]+)),? for (\d{{1,3}}) \2s\b": r"\3 x \1",
    rf"\b(\d{{1,3}})[ -]([a-z]+?)s?\b[^\d$€£¥₹×]{{0,30}}({PRICE} ?(?:per |a |/)\2\b)(?! ?[x×] ?\d)": r"\1 x \3",
    rf"\b(?:down from|reduced from|instead of|was|sav(?:es|ing)) {PRICE}": "",
}
_MINUTES_IN: dict[str, Decimal | int] = {"second": 1 / Decimal(60), "minute": 1, "day": 24 * 60, "month": 30 * 24 * 60}


def amounts(text: str, measure: Measure, *, bare: bool = False) -> list[Amount]:
    """Of a range, the upper end. With `bare`, the text is known to be such an amount."""
    # One piece at a time, because equal figures in a text are found once.
    lines = map(spelled_out, without_working(text).splitlines())
    pieces = [piece for line in lines for piece in re.split(r"[+;&]|, | and | plus | then ", line)]
    if measure == "time":
        return [minutes for piece in pieces for minutes in _minutes(piece, days_too=bare)]
    money = [
        (_value(figure) * _count(piece) * _sign(piece, bare), "$" if figure.unit in ("USD", "cent") else figure.unit)
        for piece in pieces
        for figure in _figures(piece, "money")
    ]
    if money or not bare:
        return money
    return [(prod(found, start=_sign(piece, bare)), "") for piece in pieces if (found := _factors(piece))]


def spelled_out(line: str) -> str:
    """With no shorthand, and no lower end to a range."""
    line = _RANGE.sub(_upper_end, plain(line.replace("*", "×") if re.search(r"\d ?\* ?[$€£¥₹\d]", line) else line))
    for short, full in _SHORTHAND.items():
        line = re.sub(short, full, line, flags=re.IGNORECASE)
    return " ".join(line.split())


def without_working(text: str) -> str:
    """Of `2 x $20 = $40`, `$40 (2 x $20)` and `$20 each, $40 in total`, only the result."""
    text = re.sub(r"(?m)^.*=(?= ?[$€£¥₹]?\d)", "", text)
    text = re.sub(rf"(?m)^.*\b(?:each|per \w+)[, (]+(?:so )?({PRICE}) (?:in )?total\b", r"\1", text)
    text = re.sub(r"\((?:plus |\+)([^()]*)\)", r"+ \1", text)
    return re.sub(r"((?:^|[$€£¥₹])\d[\d.,]{0,20}) ?\((?![^()]*\b(?:min|hour))[^()]*\)", r"\1", text)


def shown(value: Decimal, measure: Measure) -> str:
    return f"{value.normalize():,f}{' minutes' if measure == 'time' else ''}"


def _upper_end(ends: re.Match[str]) -> str:
    """Drops the lower end. `$200 - 3 hours` is no range, nor is `$20 - 30 minutes`."""
    low, high = (int(end.replace(",", "")) for end in ends.groups()[1:])
    timed = ends[1] and re.match(r"[\d.]+ ?(?:min|h)", ends.string[ends.end() :])
    return ends[1] or "".join(re.findall("[$€£¥₹]", ends[0])) if low <= high and not timed else ends[0]


def _minutes(piece: str, *, days_too: bool) -> list[Amount]:
    """`1 hour 30 minutes` is one amount."""
    units = _MINUTES_IN if days_too else ("minute",)
    periods = [_value(figure) * _MINUTES_IN[figure.unit] for figure in find_figures(piece) if figure.unit in units]
    # In `2 hours x $20`, it is the price that is multiplied.
    times = 1 if _figures(piece, "money") else _count(re.sub(r"[\d.]+ (?:minute|hour|day)s?", "", piece))
    return [(round(sum(periods, Decimal(0)) * times, 4), "")] if periods else []


def _figures(text: str, kind: str) -> list[Figure]:
    return [figure for figure in find_figures(text) if figure.kind == kind]


def _count(price: str) -> int:
    """How many times it is paid: `3 x $20`, or `$20 a night x 3`."""
    times = re.findall(r"(?<![$€£¥₹\d.,])(\d{1,6})(?: [a-z]+)? ?[x×](?![a-z])|(?<![a-z])[x×] ?(\d{1,6})\b", price)
    return prod(int(before or after) for before, after in times)


def _sign(price: str, bare: bool) -> Decimal:
    """A refund. Outside a label, the dash may be a bullet."""
    return Decimal(-1 if bare and re.match(r"-[$€£¥₹\d]", price) else 1)


def _factors(price: str) -> list[Decimal]:
    """Of a price with no currency: `20`, `1.2k` or `3 x 20`."""
    parts = re.split(r"(?<![a-z])[x×](?![a-z])", re.sub(r"(?<=\d)[kK]\b", " thousand", price))
    return [_value(figure) for part in parts for figure in _figures(part, "number")[:1]]


def _value(figure: Figure) -> Decimal:
    assert isinstance(figure.value, Decimal)
    return figure.value
