"""The exact values that a round figure, such as "about 4.6 million", may stand for."""

import re
from dataclasses import dataclass
from decimal import Decimal

from redraft.text.numbers import SCALE, SUFFIX

MOST_ERROR = Decimal("0.15")
"""Rounding to one digit can change a figure by a third, which is too much to pass unseen."""

_HEDGE = re.compile(
    r"(?:\b(?:(?P<about>about|around|approximately|approx\.?|roughly|some|circa)"
    r"|(?P<below>nearly|almost|close to|just under)"
    r"|(?<!no )(?<!not )(?P<above>over|more than|above|exceed(?:s|ed|ing)?|in excess of)) |[~≈] ?)$",
    re.IGNORECASE,
)
_SCALED = re.compile(rf"(\d[\d,.]*)[ -]?(?:{SCALE}|{SUFFIX})", re.IGNORECASE)


@dataclass(frozen=True)
class Interval:
    low: Decimal
    high: Decimal
    bound: bool = False
    """It is written as "more than"."""
    decade: bool = False

    def holds(self, value: Decimal, written: "Interval | None") -> bool:
        """Whether it stands for that value. One threshold is never a rounding of another."""
        return self.low < value < self.high and not (self.bound and written and written.bound)


def interval(value: Decimal, found: re.Match[str], *, exact: bool) -> Interval | None:
    """For the figure of this value that was `found` in a text. With `exact`, "more than" sets a limit."""
    hedge = _HEDGE.search(found.string, max(0, found.start() - 16), found.start())
    if value % 10 == 0 and re.match(r"['’]?s\b", found.string[found.end() : found.end() + 3]):
        return Interval(value, value + 10, decade=True)
    if hedge and not (exact and hedge["above"]):
        step, most = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent)), value * MOST_ERROR
        if hedge["above"]:
            return Interval(value, value + min(step, most * 2), bound=True)
        return Interval(value - min(step / 2, most), value + (0 if hedge["below"] else min(step / 2, most)))
    # With no hedge, it takes a word for the scale and at least two digits: "$1.2 billion".
    scaled = _SCALED.search(found[0])
    digits = re.sub(r"\D", "", scaled[1]).lstrip("0") if scaled else ""
    if len(digits) < 2 or exact:
        return None
    return Interval(value - (half := value / int(digits) / 2), value + half)
