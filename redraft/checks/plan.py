"""Reads a plan's numbered steps, and checks their order, their sums and the limits on them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product

from redraft.checks.arithmetic import calculations
from redraft.checks.base import Check
from redraft.checks.limits import Limit, Measure, amounts, shown, without_working
from redraft.state.findings import CheckResult, Finding

_STEP = re.compile(
    r"(?P<indent> *)(?:#+ |\| ?)?(?:step (?P<n>\d{1,3})\b[.):]?|(?P<m>\d{1,3})(?:[.)]| ?\|)(?=\s))", re.I
)
_TOTAL = re.compile(r"\W*(?:(?:the|grand|estimated|overall|running|day \d+|in) ){0,2}(?:sub-?)?total\b", re.I)
_NUMBERS = r"\d{1,3}(?:(?:, ?| and )\d{1,3})*\b(?![:.]\d| ?(?:[ap]m|min|h|day|week))"
_AFTER = "after|depends on|requires"
_LABELS: dict[Measure, str] = {"cost": r"cost|price", "time": r"time|duration"}
_VALUE = r"(?:[^;|\n(),]|,(?! *[a-z]+:)|\([^()\n]*\))*"
_LABELLED = re.compile(r"\((?:cost|time):", re.I)
_RATE = re.compile(r"\d(?: ?[a-z]+)? ?(?:/ ?[a-z]|(?:per|each|an? (?:day|night|head|person))\b)", re.I)
_PRODUCT = re.compile(r"[x×*] ?[$€£¥₹]?\d")
_REMARK = re.compile(r"#|[^\s*-].*\b(?:budget|remaining|leaves|left|to spare)\b", re.I)
_NOTHING = re.compile(r"\W*(?:free|none|nothing|included|n/a)\b", re.I)
_FORMAT = {"cost": '"(cost: 40)", or "(cost: 0)"', "time": '"(time: 30 minutes)"'}


@dataclass
class Step:
    number: int
    text: str
    indent: int = 0

    def refers_to(self, label: str) -> list[int]:
        """The steps named in `after: 1, 2` or `after step 1`."""
        lists = re.findall(rf"\b(?:{label})(?: steps?|: ?(?:steps?)?) ?({_NUMBERS})", self.text, re.I)
        return [int(number) for numbers in lists for number in re.findall(r"\d+", numbers)]

    def stated(self, measure: Measure) -> list[tuple[Decimal, str]]:
        """What it labels as its cost or time; else every such amount in it."""
        if values := self._labels(measure):
            return [amount for value in values for amount in _labelled(value, measure)]
        return amounts(self.text, measure)

    def is_whole(self, measure: Measure) -> bool:
        """It gives an amount, and not only a rate such as `$30 per person`."""
        texts = map(without_working, self._labels(measure) or [self.text])
        return bool(self.stated(measure)) and not any(_RATE.search(t) and not _PRODUCT.search(t) for t in texts)

    def _labels(self, measure: Measure) -> list[str]:
        return re.findall(rf"\b(?:{_LABELS[measure]}): *({_VALUE})", self.text, re.I)


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    totals: list[str] = field(default_factory=list)
    """The lines after the last step that state a total."""

    def units(self, measure: Measure) -> set[str]:
        return {unit for step in self.steps for _, unit in step.stated(measure)}

    def total(self, measure: Measure) -> Decimal:
        spans = [(step, sum((value for value, _ in step.stated(measure)), Decimal(0))) for step in self.steps]
        if measure == "cost":
            return sum((value for _, value in spans), Decimal(0))
        starts: dict[int, Decimal] = {}
        ends: dict[int, Decimal] = {0: Decimal(0)}
        for step, minutes in spans:
            beside = [starts[number] for number in step.refers_to("alongside") if number in starts]
            waits = [ends[number] for number in step.refers_to(_AFTER) if number in ends]
            starts[step.number] = max([*(beside or ends.values()), *waits])
            ends[step.number] = starts[step.number] + minutes
        return max(ends.values())


def read_plan(draft: str) -> Plan:
    plan, closed = Plan(), False
    for line in re.sub(r"\*\*|__|`", "", draft).splitlines():
        start = _STEP.match(line)
        if _TOTAL.match(line) and (not line.startswith("  ") or closed):
            plan.totals += [] if re.match(r"\W*(?:sub|running|day)", line, re.I) else [line]
            closed = True
        elif start and (not plan.steps or len(start["indent"]) <= plan.steps[0].indent + 1):
            plan.steps.append(Step(int(start["n"] or start["m"]), line[start.end() :].strip(), len(start["indent"])))
            plan.totals, closed = [], False  # Those were subtotals.
        elif plan.steps and (_LABELLED.search(line) or not (closed or _REMARK.match(line))):
            plan.steps[-1].text += f"\n{line}"
    return plan


def plan_checks(limits: Sequence[Limit]) -> list[Check]:
    def within_limits(draft: str) -> CheckResult:
        plan = read_plan(draft)
        return CheckResult([finding for limit in limits for finding in _over(plan, limit)])

    checks = [Check("steps", _has_steps, gate=True), Check("order", _in_order), Check("sums", _adds_up)]
    return [*checks, Check("limits", within_limits)] if limits else checks


def _labelled(value: str, measure: Measure) -> list[tuple[Decimal, str]]:
    """After its label, a cost needs no currency sign."""
    found = amounts(value, measure, bare=True)
    return found or ([(Decimal(0), "")] if _NOTHING.match(value) else [])


def _has_steps(draft: str) -> Finding | None:
    if read_plan(draft).steps:
        return None
    return Finding("It has no numbered steps.", 'Put each on its own line, as "1. ...".', kind="steps")


def _in_order(draft: str) -> list[Finding]:
    steps, findings = read_plan(draft).steps, []
    numbers = [step.number for step in steps]
    if numbers != list(range(1, len(steps) + 1)):
        issue = f"The steps are numbered {', '.join(map(str, numbers))}."
        return [Finding(issue, "Number them from 1, in one list.", kind="order", subject="numbering")]
    for step in steps:
        for label in (_AFTER, "alongside"):
            for other in step.refers_to(label):
                if other > len(steps) or (label == _AFTER and other >= step.number):
                    fault = "does not exist" if other > len(steps) else "does not come before it"
                    issue = f"Step {step.number} refers to step {other}, which {fault}."
                    findings.append(Finding(issue, "Reorder the steps, or correct the reference.", kind="order"))
        for other in step.refers_to("before"):
            if other <= step.number:
                issue = f"Step {step.number} must come before step {other}, and does not."
                findings.append(Finding(issue, "Reorder the steps.", kind="order"))
    return findings


def _adds_up(draft: str) -> CheckResult:
    plan = read_plan(draft)
    totals = {measure: plan.total(measure) for measure in _LABELS if plan.units(measure)}
    findings = [calculation.finding() for calculation in calculations(draft) if not calculation.right]
    if len(currencies := sorted(plan.units("cost") - {""})) > 1:
        findings.append(Finding(f"Its costs mix {' and '.join(currencies)}.", "Use one currency.", kind="sum"))
    for (measure, total), line in product(totals.items(), plan.totals):
        if (claimed := _claimed(line, measure)) is not None and claimed != total:
            issue = f"It gives a total of {shown(claimed, measure)}; its steps come to {shown(total, measure)}."
            findings.append(Finding(issue, "Correct it.", line.strip(), kind="sum", subject=measure, disputable=True))
    evidence = [f"By code, the steps come to a {name} of {shown(total, name)}." for name, total in totals.items()]
    details = {"steps": len(plan.steps), "totals": {measure: float(total) for measure, total in totals.items()}}
    return CheckResult(findings, evidence="\n".join(evidence), details=details)


def _claimed(line: str, measure: Measure) -> Decimal | None:
    """The total that a line states, without a remark such as "(under the $500 budget)"."""
    if re.search(r"\b(?:budget|remaining|left|saved|savings|per)\b[^:]*:", line.partition(":")[0] + ":", re.I):
        return None
    line = re.sub(r"\([^()]*\)", "", line)
    stated = Step(0, line).stated(measure)
    if not stated and measure == "cost" and re.fullmatch(r"[\W\d]*total: *[\d.,]+\W*", line, re.I):
        stated = amounts(line.partition(":")[2], measure, bare=True)
    return stated[0][0] if stated else None


def _over(plan: Plan, limit: Limit) -> Iterator[Finding]:
    measure, most = limit["measure"], Decimal(limit["most"])

    def finding(issue: str, fix: str) -> Finding:
        # A limit read from the task may have been meant for a part of the plan.
        return Finding(issue, fix, kind="limit", subject=measure, disputable=limit["inferred"])

    if silent := [str(step.number) for step in plan.steps if not step.is_whole(measure)]:
        yield finding(
            f"No whole {measure} is given for step {', '.join(silent)}.", f"End each step with {_FORMAT[measure]}."
        )
    if limit["unit"] and plan.units(measure) - {"", limit["unit"]}:
        yield finding(f"The budget is in {limit['unit']}, and the costs are not.", f"Give them in {limit['unit']}.")
    elif (total := plan.total(measure)) > most:
        issue = f"The steps come to a {measure} of {shown(total, measure)}; the limit is {shown(most, measure)}."
        yield finding(issue, f"Cut {shown(total - most, measure)} or more.")
