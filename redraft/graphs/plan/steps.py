"""Reads a plan: its numbered steps, what each costs and takes, and the totals that it states."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from redraft.graphs.plan.amounts import Amount, Measure, amounts, spelled_out, without_working

AFTER = "after(?: completing| finishing)?|once|depends on|requires"
LABELS: dict[Measure, str] = {"cost": r"cost|price", "time": r"time|duration"}

_STEP = re.compile(
    r"(?P<indent> *)(?:#+ |\| ?)?(?:step (?P<n>\d{1,3})\b[.):]?|(?P<m>\d{1,3})(?:[.)]| ?\|)(?=\s))", re.I
)
_TOTAL = re.compile(
    r"\W*(?:\d+\. (?=[\w ]{0,25}:))?(?:(?:the|grand|estimated|overall|running|day \d+|in) ){0,2}(?:sub-?)?total\b"
    r"|\W*(?:altogether|all told|in all\b|sum:|overall(?: cost| time|:))",
    re.I,
)
_TOTAL_IN_PROSE = re.compile(r"[A-Z].*\b(?:total|altogether)\b")
_LABEL = re.compile(r"(?:estimated )?(cost|time):", re.I)
_NOTES = re.compile(r"(?:#+ )?(?:\w+ )?(?:tips|notes|assumptions|reminders|alternatives):?\s*$", re.I)
_NUMBERS = r"\d{1,3}(?:(?:, ?| and )\d{1,3})*\b(?![:.]\d| ?(?:[ap]m|min|h|day|week))"
_VALUE = r"(?:[^;|\n(),]|,(?! *[a-z]+:)|\([^()\n]*\))*"
_LABELLED = re.compile(r"\((?:cost|time):", re.I)
_RATE = re.compile(r"\d(?: ?[a-z]+)? ?(?:/ ?[a-z]|(?:per|pp|each|an? (?:day|night|head|person))\b)", re.I)
_PRODUCT = re.compile(r"[x×] ?[$€£¥₹]?\d")
_REMARK = re.compile(r"#|[^\s*-].*\b(?:budget|remaining|leaves|left|to spare)\b", re.I)
_NOTHING = re.compile(r"\W*(?:free|none|nothing|included|n/a|0\W*$)\b", re.I)
_FREE = re.compile(r"[(|:–—-] ?(?:free|no cost)\W*(?:[)|;]|$)", re.I | re.M)


@dataclass
class Step:
    number: int
    text: str
    indent: int = 0

    def refers_to(self, label: str) -> list[int]:
        """The steps named in `after: 1, 2` or `after step 1`."""
        lists = re.findall(rf"\b(?:{label})(?: steps?|: ?(?:steps?)?) ?({_NUMBERS})", self.text, re.I)
        return [int(number) for numbers in lists for number in re.findall(r"\d+", numbers)]

    def stated(self, measure: Measure) -> list[Amount]:
        """What it labels as its cost or time; else every such amount in it."""
        if values := self.labels(measure):
            return [amount for value in values for amount in _labelled(value, measure)]
        return amounts(self.text, measure)

    def amount(self, measure: Measure) -> Decimal:
        return sum((value for value, _ in self.stated(measure)), Decimal(0))

    def is_whole(self, measure: Measure) -> bool:
        """It gives an amount, and not only a rate such as `$30 per person`."""
        texts = (spelled_out(without_working(text)) for text in self.labels(measure) or [self.text])
        given = self.stated(measure) or (measure == "cost" and _FREE.search(self.text))
        return bool(given) and not any(_RATE.search(text) and not _PRODUCT.search(text) for text in texts)

    def labels(self, measure: Measure) -> list[str]:
        return re.findall(rf"\b(?:{LABELS[measure]}): *({_VALUE})", self.text, re.I)


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    totals: list[tuple[int, str]] = field(default_factory=list)
    """Each line that states a total, and how many steps come before it."""
    closing: list[str] = field(default_factory=list)
    """The lines after the last step."""

    def units(self, measure: Measure) -> set[str]:
        return {unit for step in self.steps for _, unit in step.stated(measure)}

    def total(self, measure: Measure) -> Decimal:
        if measure == "cost":
            return sum((step.amount(measure) for step in self.steps), Decimal(0))
        starts: dict[int, Decimal] = {}
        ends: dict[int, Decimal] = {0: Decimal(0)}
        for step in self.steps:
            beside = [starts[number] for number in step.refers_to("alongside") if number in starts]
            waits = [ends[number] for number in step.refers_to(AFTER) if number in ends]
            starts[step.number] = max([*(beside or ends.values()), *waits])
            ends[step.number] = starts[step.number] + step.amount(measure)
        return max(ends.values())


def read_plan(draft: str) -> Plan:
    plan, closed, in_notes, above = Plan(), False, False, ""
    for line in re.sub(r"\*\*|__|`", "", draft).splitlines():
        start, last = _STEP.match(line), plan.steps[-1] if plan.steps else None
        in_notes = in_notes or bool(last and _NOTES.match(line))
        if _is_total(line, last, apart=not above.strip()):
            plan.totals.append((len(plan.steps), line))
            closed = closed or not line.startswith("  ")
        elif start and not (in_notes and _number(start) <= len(plan.steps) and not _LABELLED.search(line)):
            if not last or len(start["indent"]) <= plan.steps[0].indent + 1:
                plan.steps.append(Step(_number(start), line[start.end() :].strip(), len(start["indent"])))
                plan.closing, closed, in_notes, above = [], False, False, line
                continue
            last.text += "" if closed else f"\n{line}"
        elif last and (_LABELLED.search(line) or not (closed or in_notes or _REMARK.match(line))):
            last.text += f"\n{line}"
        plan.closing.append(line)
        above = line
    return plan


def _number(start: re.Match[str]) -> int:
    return int(start["n"] or start["m"])


def _is_total(line: str, last: Step | None, *, apart: bool) -> bool:
    """Under a step that gives no amounts of its own, such a line is the step's cost or time."""
    if _TOTAL.match(line) and not line.startswith("  "):
        return True
    repeats = [measure for measure in LABELS if amounts(line, measure) and last and last.stated(measure)]
    if not repeats or _STEP.match(line):
        return False
    label = _LABEL.match(line)
    again = apart and label and last and last.labels("cost" if label[1].lower() == "cost" else "time")
    return bool(_TOTAL.match(line) or again or (_TOTAL_IN_PROSE.match(line) and not _LABELLED.search(line)))


def _labelled(value: str, measure: Measure) -> list[Amount]:
    """After its label, a cost needs no currency sign."""
    found = amounts(value, measure, bare=True)
    return found or ([(Decimal(0), "")] if _NOTHING.match(value) else [])
