"""One step of a plan: what it costs, how long it takes, and the steps that it refers to."""

import re
from dataclasses import dataclass
from decimal import Decimal

from redraft.graphs.plan.amounts import Amount, Measure, amounts, spelled_out, without_working

AFTER = "after(?: completing| finishing)?|once|depends on|requires"
ALONGSIDE = "alongside|during"
LABELS: dict[Measure, str] = {"cost": r"cost|price", "time": r"time|duration"}

_NUMBERS = r"\d{1,3}(?:(?:, ?| and )\d{1,3})*\b(?![:.]\d| ?(?:[ap]m|min|h|day|week))"
_VALUE = r"(?:[^;|\n(),]|,(?! *[a-z]+:)|\([^()\n]*\))*"
_RATE = re.compile(r"\d(?: ?[a-z]+)? ?(?:/ ?[a-z]|(?:per|pp|each|an? (?:day|night|head|person))\b)", re.I)
_PRODUCT = re.compile(r"[x×] ?[$€£¥₹]?\d")
_NOTHING = re.compile(r"\W*(?:free|none|nothing|included|n/a|0\W*$)\b", re.I)
_FREE = re.compile(r"[(|:–—-] ?(?:free|no cost)\W*(?:[)|;,]|$)", re.I | re.M)
_RESULT = re.compile(r"(.*)(—| [–-] |: |\()( ?(?:about |~)?[$€£¥₹]?\d[^—:()]{0,40})[).\s]*")


@dataclass
class Step:
    number: int | None
    text: str
    indent: int = 0
    section: int = 0
    """How many headings come before it."""

    def refers_to(self, label: str) -> list[int]:
        """The steps named in `after step 1` or `after: 1, 2`."""
        lists = re.findall(rf"\b(?:{label})(?: steps?|: ?(?:steps?)?) ?({_NUMBERS})", self.text, re.I)
        return [int(number) for numbers in lists for number in re.findall(r"\d+", numbers)]

    def stated(self, measure: Measure) -> list[Amount]:
        """What it labels as its cost or time; else every such amount in it, but for the working."""
        if values := self.labels(measure):
            return [amount for value in values for amount in _labelled(value, measure)]
        return amounts(self._results(measure), measure)

    def amount(self, measure: Measure) -> Decimal:
        return _sum(self.stated(measure))

    def gives(self, measure: Measure) -> bool:
        return bool(self.stated(measure) or (measure == "cost" and _FREE.search(self.text)))

    def is_open(self, measure: Measure) -> bool:
        """It has only a rate, such as `$30 per person`, or a label with no amount."""
        labels = self.labels(measure)
        texts = [text for text in labels or self._results(measure).splitlines() if labels or amounts(text, measure)]
        rates = (spelled_out(without_working(text)) for text in texts)
        return bool(labels and not self.gives(measure)) or any(
            _RATE.search(t) and not _PRODUCT.search(t) for t in rates
        )

    def product(self) -> Decimal:
        """The most that a count and a price in it come to, as in "4 nights at $150"."""
        # Cut at dashes first, or "2 at $18 — $36" would be read as a range.
        pieces = re.split(r"[()|;\n]|: ", "\n".join(map(spelled_out, re.split(r"[—\n]| [–-] ", self.text))))
        return max((_sum(amounts(piece, "cost")[:1]) for piece in pieces if _PRODUCT.search(piece)), default=Decimal(0))

    def labels(self, measure: Measure) -> list[str]:
        return re.findall(rf"\b(?:{LABELS[measure]}): *({_VALUE})", self.text, re.I)

    def _results(self, measure: Measure) -> str:
        """Without the lines under it, if they only itemise the amount on its first."""
        first, *rest = (_result(line, measure) for line in self.text.split("\n"))
        itemised = rest and _sum(amounts(first, measure)) == _sum(amounts("\n".join(rest), measure)) != 0
        return first if itemised and len(amounts("\n".join(rest), measure)) > 1 else "\n".join([first, *rest])


def _result(line: str, measure: Measure) -> str:
    """Of "Wine at $12 and bread — $20" and "Hotel, $150 a night: $600", only the last amount."""
    if not (found := _RESULT.fullmatch(line)) or not (result := amounts(found[3], measure)):
        return line
    working, sign = found[1], found[2].strip()
    if _RATE.search(working) or _PRODUCT.search(working):
        return found[3] if len(amounts(working, measure)) == 1 or sign == "—" else line
    listed = any(amounts(after, measure) for after in working.split(found[2])[1:])
    return found[3] if sign in "—–-" and not listed and _sum(result) >= _sum(amounts(working, measure)) else line


def _sum(found: list[Amount]) -> Decimal:
    return sum((value for value, _ in found), Decimal(0))


def _labelled(value: str, measure: Measure) -> list[Amount]:
    """After its label, a cost needs no currency sign."""
    found = amounts(value, measure, bare=True)
    return found or ([(Decimal(0), "")] if _NOTHING.match(value) else [])
