"""Checks a plan's order, its sums and the limits on them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate

from redraft.checks.base import Check
from redraft.graphs.plan.amounts import PRICE, Measure, amounts, shown, spelled_out
from redraft.graphs.plan.limits import Limit
from redraft.graphs.plan.steps import AFTER, LABELS, Plan, Step, read_plan
from redraft.state.findings import CheckResult, Finding
from redraft.text.arithmetic import calculations

ROUGHLY = Decimal("0.05")

_FORMAT = {"cost": '"(cost: 40)", or "(cost: 0)"', "time": '"(time: 30 minutes)"'}
_FACTOR = rf"(?:{PRICE}|\d{{1,6}}(?: [a-z]+)?)"
_WORKING = re.compile(rf"({PRICE}) ?\(({_FACTOR}(?: ?[x×*+] ?{_FACTOR}){{1,20}})\)")
_NO_TOTAL = re.compile(r"\b(?:budget(?! used| spent)|remaining|left|saved|savings|per|available|allowed|limit)\b", re.I)
_A_BOUND = re.compile(r"\b(?:under|within|below|less than) (?:the |your |our )?[$€£¥₹]?\d.*", re.I)
_HEDGED = re.compile(r"\b(?:about|around|approx|roughly|nearly)|[~≈]", re.I)
_SUBTOTAL = re.compile(r"  |\W*(?:sub|running|day)", re.I)
_OF_A_PART = re.compile(r"total (?:\w+ )?(?:for|of|on) [a-z]|total \(|\btotal (?!cost|time|price)\w+ cost", re.I)
_LEFT_OVER = re.compile(
    rf"\b(?:remaining(?: budget)?|left(?: ?over)?): ?({PRICE})|\bleav(?:es|ing) ({PRICE})(?! for)"
    rf"|({PRICE}) (?:is )?(?:left|remaining|to spare)\b",
    re.I,
)


def plan_checks(limits: Sequence[Limit]) -> list[Check]:
    def within_limits(draft: str) -> CheckResult:
        plan = read_plan(draft)
        return CheckResult([finding for limit in limits for finding in _over(plan, limit)])

    checks = [Check("steps", _has_steps, gate=True), Check("order", _in_order), Check("sums", _adds_up)]
    return [*checks, Check("limits", within_limits)] if limits else checks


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
        for label in (AFTER, "alongside"):
            for other in step.refers_to(label):
                if other > len(steps) or (label == AFTER and other >= step.number):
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
    totals = {measure: plan.total(measure) for measure in LABELS if plan.units(measure)}
    # `$60 (3 x $20)` is an equation too.
    equations = "\n".join([draft, *(f"{working} = {result}" for result, working in _WORKING.findall(draft))])
    findings = [calculation.finding() for calculation in calculations(equations) if not calculation.right]
    if len(currencies := sorted(plan.units("cost") - {""})) > 1:
        findings.append(Finding(f"Its costs mix {' and '.join(currencies)}.", "Use one currency.", kind="sum"))
    findings += [finding for measure in totals for finding in _wrong_totals(plan, measure)]
    evidence = [f"By code, the steps come to a {name} of {shown(total, name)}." for name, total in totals.items()]
    details = {"steps": len(plan.steps), "totals": {measure: float(total) for measure, total in totals.items()}}
    return CheckResult(findings, evidence="\n".join(evidence), details=details)


def _wrong_totals(plan: Plan, measure: Measure) -> Iterator[Finding]:
    claims = [(place, line, value) for place, line in plan.totals if (value := _claimed(line, measure)) is not None]
    spent, whole = [step.amount(measure) for step in plan.steps], plan.total(measure)
    for place, line, claimed in claims:
        sums = [whole]
        if 0 < place < len(spent) or _SUBTOTAL.match(line):
            # It may start from any earlier step. Steps that overlap take less time than their sum.
            sums = [*reversed(list(accumulate(reversed(spent[:place])))), whole]
            if measure == "time" and any(step.refers_to("alongside") for step in plan.steps):
                continue
        if _OF_A_PART.search(line) and len(claims) > 1 and claimed < whole == max(value for *_, value in claims):
            continue
        if all(abs(claimed - total) > (abs(total) * ROUGHLY if _HEDGED.search(line) else 0) for total in sums):
            nearest = min(sums, key=lambda total: abs(claimed - total))
            issue = f"It gives a total of {shown(claimed, measure)}; its steps come to {shown(nearest, measure)}."
            yield Finding(issue, "Correct it.", line.strip(), kind="sum", subject=measure, disputable=True)


def _claimed(line: str, measure: Measure) -> Decimal | None:
    """The total that a line states, without a remark such as "(under the $500 budget)"."""
    if ":" in line and _NO_TOTAL.search(line.partition(":")[0]):
        return None
    line = re.sub(r"^\W*\d+\. ", "", re.sub(r"(?<=\S) ?\([^()]*\)", "", line))
    for piece in re.split(r"[.,;] ", spelled_out(line)):
        stated = Step(0, _A_BOUND.sub("", piece)).stated(measure)
        if not stated and measure == "cost" and re.fullmatch(r"\W*total: *[\d.,]+\W*", piece, re.I):
            stated = amounts(piece.partition(":")[2], measure, bare=True)
        if stated:
            return stated[0][0]
    return None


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
    elif measure == "cost":
        for left in _LEFT_OVER.finditer("\n".join(plan.closing)):
            said = amounts(left[left.lastindex or 0], measure)[0][0]
            if said != most - total and not _HEDGED.search(left.string[max(0, left.start() - 15) : left.end()]):
                issue = f"It says that {shown(said, measure)} is left; its steps leave {shown(most - total, measure)}."
                yield Finding(issue, "Correct it.", left[0], kind="limit", subject=measure, disputable=True)
