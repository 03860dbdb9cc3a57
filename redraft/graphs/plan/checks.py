"""Checks a plan's order, its sums and the limits on them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, pairwise

from redraft.checks.base import Check
from redraft.graphs.plan.amounts import PRICE, Measure, amounts, shown, spelled_out
from redraft.graphs.plan.limits import Limit
from redraft.graphs.plan.outline import Plan, read_plan
from redraft.graphs.plan.steps import AFTER, ALONGSIDE, LABELS, Step
from redraft.state.findings import CheckResult, Finding
from redraft.text.arithmetic import calculations

ROUGHLY = Decimal("0.05")

_FACTOR = rf"(?:{PRICE}|\d{{1,6}}(?: [a-z]+)?)"
_WORKING = re.compile(rf"({PRICE}) ?\(({_FACTOR}(?: ?[x×*+] ?{_FACTOR}){{1,20}})\)")
_NO_TOTAL = re.compile(r"\b(?:budget(?! used| spent)|remaining|left|saved|savings|per|available|allowed|limit)\b", re.I)
_A_BOUND = re.compile(r"\b(?:under|within|below|less than) (?:the |your |our )?[$€£¥₹]?\d.*", re.I)
_HEDGED = re.compile(r"\b(?:about|around|approx|roughly|nearly)|[~≈]", re.I)
_SUBTOTAL = re.compile(r"  |\W*(?:sub|running|\w*day|daily)", re.I)
_OF_A_PART = re.compile(r"total (?:\w+ )?(?:for|of|on) [a-z]|total \(|\btotal (?!cost|time|price)\w+ cost", re.I)
_LEFT_OVER = re.compile(
    rf"\b(?:remaining(?: budget)?|left(?: ?over)?): ?({PRICE})|\bleav(?:es|ing) ({PRICE})(?! for)"
    rf"|({PRICE}) (?:is )?(?:left|remaining|to spare)\b",
    re.I,
)


def plan_checks(limits: Sequence[Limit]) -> list[Check]:
    def within_limits(draft: str) -> list[Finding]:
        plan = read_plan(draft)
        kinds = ([limit for limit in limits if limit["measure"] == measure] for measure in LABELS)
        return [finding for alike in kinds if alike for finding in (*_unpriced(plan, alike[0]), *_over(plan, alike))]

    checks = [Check("steps", _has_steps), Check("order", _in_order), Check("sums", _adds_up)]
    return [*checks, Check("limits", within_limits)] if limits else checks


def _has_steps(draft: str) -> Finding | None:
    if read_plan(draft).steps:
        return None
    fix = "Put each step on a line of its own."
    return Finding("It has no numbered steps, list or table that code can read.", fix, kind="steps", suspicion=True)


def _in_order(draft: str) -> list[Finding]:
    plan = read_plan(draft)
    if plan.is_one_list:
        return [
            Finding(issue, "Reorder the steps, or correct the reference.", _quote(step), kind="order", suspicion=True)
            for place, step in enumerate(plan.steps, 1)
            for issue in _wrong_references(step, place, len(plan.steps))
        ]
    numbers = [step.number for step in plan.steps if step.number is not None]
    if all(number in (1, last + 1) for last, number in pairwise([0, *numbers])):  # It may restart, as under each day.
        return []
    issue = f"The steps are numbered {', '.join(map(str, numbers))}."
    return [Finding(issue, "Number them without gaps.", kind="order", subject="numbering", suspicion=True)]


def _wrong_references(step: Step, place: int, count: int) -> Iterator[str]:
    for label in (AFTER, ALONGSIDE):
        for other in step.refers_to(label):
            if other > count or (label == AFTER and other >= place):
                fault = "does not exist" if other > count else "does not come before it"
                yield f"Step {place} refers to step {other}, which {fault}."
    for other in step.refers_to("before"):
        if other <= place:
            yield f"Step {place} must come before step {other}, and does not."


def _adds_up(draft: str) -> CheckResult:
    plan = read_plan(draft)
    # `$60 (3 x $20)` is an equation too.
    equations = "\n".join([draft, *(f"{working} = {result}" for result, working in _WORKING.findall(draft))])
    findings = [calculation.finding() for calculation in calculations(equations) if not calculation.right]
    findings = findings or list(_wrong_products(plan))
    if len(currencies := sorted(plan.units("cost") - {""})) > 1:
        issue = f"Its costs mix {' and '.join(currencies)}."
        findings.append(Finding(issue, "Use one currency.", kind="sum", suspicion=True))
    # A step with no price is usually free, but a step with no duration still takes time.
    complete = {measure: all(step.gives(measure) for step in plan.steps) for measure in LABELS}
    measures = [measure for measure in LABELS if plan.units(measure) and (measure == "cost" or complete[measure])]
    findings += [finding for measure in measures for finding in _wrong_totals(plan, measure)]
    totals = {measure: _total(plan, measure) for measure in measures}
    evidence = [
        f"By code, the steps come to a {measure} of {shown(total, measure)}."
        for measure, total in totals.items()
        if complete[measure] and plan.is_plain(measure) and not any(step.is_open(measure) for step in plan.steps)
    ]
    details = {"steps": len(plan.steps), "totals": {measure: float(total) for measure, total in totals.items()}}
    return CheckResult(findings, evidence="\n".join(evidence), details=details)


def _wrong_products(plan: Plan) -> Iterator[Finding]:
    for step in (*plan.steps, *plan.recap):
        if (product := step.product()) > (cost := step.amount("cost")) >= 0:
            issue = f"A step costs {shown(cost, 'cost')}, but its count and price come to {shown(product, 'cost')}."
            yield Finding(issue, "Correct it, and the total.", _quote(step), kind="sum", suspicion=True)


def _claims(plan: Plan, measure: Measure) -> list[tuple[list[Step], str, Decimal]]:
    return [(above, line, value) for above, line in plan.totals if (value := _claimed(line, measure)) is not None]


def _agree(claimed: Decimal, line: str, total: Decimal) -> bool:
    return abs(claimed - total) <= (abs(total) * ROUGHLY if _HEDGED.search(line) else 0)


def _total(plan: Plan, measure: Measure) -> Decimal:
    """Of the ways to add it up, the one that it states, or else the largest."""
    sums, claims = plan.sums(measure), _claims(plan, measure)
    return max([total for total in sums if any(_agree(value, line, total) for _, line, value in claims)] or sums)


def _wrong_totals(plan: Plan, measure: Measure) -> Iterator[Finding]:
    claims, whole = _claims(plan, measure), _total(plan, measure)
    labels = [line.partition(":")[0] for _, line, _ in claims]
    for place, (above, line, claimed) in enumerate(claims, 1):
        sums = [whole]
        partial = _SUBTOTAL.match(line) or place < len(claims) or len(labels) > 1 == len(set(labels))
        if above and (partial or above[-1] is not (plan.recap or plan.steps)[-1]):
            # It may start from any earlier step. Steps that overlap take less time than their sum.
            sums += accumulate(step.amount(measure) for step in reversed(above))
            if measure == "time" and any(step.refers_to(ALONGSIDE) for step in plan.steps):
                continue
        if _OF_A_PART.search(line) and len(claims) > 1 and claimed < whole == max(value for *_, value in claims):
            continue
        if not any(_agree(claimed, line, total) for total in sums):
            nearest, plain = min(sums, key=lambda total: abs(claimed - total)), plan.is_plain(measure)
            issue = f"It gives a total of {shown(claimed, measure)}; its steps come to {shown(nearest, measure)}."
            yield Finding(
                issue, "Correct it.", line.strip(), kind="sum", subject=measure, disputable=plain, suspicion=not plain
            )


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


def _unpriced(plan: Plan, limit: Limit) -> Iterator[Finding]:
    """What keeps code from holding the plan to a limit."""
    measure = limit["measure"]
    if limit.get("doubtful"):
        return
    rows = (plan.recap if measure == "cost" else []) or plan.steps
    silent = [step for step in rows if not step.gives(measure)]
    totalled = measure == "cost" and len(silent) < len(rows) and _claims(plan, measure)
    unknown = [step for step in rows if step.is_open(measure) or (step in silent and not totalled)]
    if unknown or not rows:
        issue = f"No whole {measure} is given for {_named(unknown)}, so code cannot hold the plan to its limit."
        yield Finding(issue, f"Give each step's whole {measure}.", kind="limit", subject=measure, suspicion=True)
    elif silent:
        yield Finding(f"The total counts no cost for {_named(silent)}.", severity="advisory", kind="limit")


def _over(plan: Plan, readings: Sequence[Limit]) -> Iterator[Finding]:
    """The readings are of one limit, largest first."""
    measure = readings[0]["measure"]
    total = _total(plan, measure)
    for limit in readings:
        most = Decimal(limit["most"])
        if limit["unit"] and plan.units(measure) - {"", limit["unit"]}:
            issue, fix = f"The budget is in {limit['unit']}, and the costs are not.", f"Give them in {limit['unit']}."
            yield Finding(issue, fix, kind="limit", subject=measure, suspicion=True)
            return
        if total > most:
            yield _too_much(total, limit, certain=plan.is_plain(measure) and not limit.get("doubtful"))
            return
    if measure == "cost" and not readings[0].get("doubtful"):
        remainders = [Decimal(limit["most"]) - total for limit in readings]
        yield from _wrong_remainders(plan, remainders)
        yield from _uncounted(plan, total, remainders[0])


def _too_much(total: Decimal, limit: Limit, *, certain: bool) -> Finding:
    measure, most = limit["measure"], Decimal(limit["most"])
    said = "the task may limit the whole to" if limit.get("doubtful") else "the limit is"
    return Finding(
        f"The steps come to a {measure} of {shown(total, measure)}; {said} {shown(most, measure)}.",
        f"Cut {shown(total - most, measure)} or more.",
        kind="limit",
        subject=measure,
        disputable=certain and limit["inferred"],  # It may have been meant for a part of the plan.
        suspicion=not certain,
    )


def _wrong_remainders(plan: Plan, remainders: Sequence[Decimal]) -> Iterator[Finding]:
    for left in _LEFT_OVER.finditer("\n".join(plan.closing)):
        said = amounts(left[left.lastindex or 0], "cost")[0][0]
        if said not in remainders and not _HEDGED.search(left.string[max(0, left.start() - 15) : left.end()]):
            issue = f"It says that {shown(said, 'cost')} is left; its steps leave {shown(remainders[0], 'cost')}."
            yield Finding(issue, "Correct it.", left[0], kind="limit", subject="cost", suspicion=True)


def _uncounted(plan: Plan, total: Decimal, left: Decimal) -> Iterator[Finding]:
    """A price in the notes may be only an option. It matters if it would break the limit."""
    known = {total, total + left, *(value for step in (*plan.steps, *plan.recap) for value, _ in step.stated("cost"))}
    for note in plan.notes:
        if (extra := max({value for value, _ in amounts(note, "cost")} - known, default=left)) > left:
            issue = f"A cost of {shown(extra, 'cost')} in the notes is not in the total, and would break the limit."
            yield Finding(
                issue, "Count it, if it is needed.", note.strip(), kind="limit", subject="cost", suspicion=True
            )


def _quote(step: Step) -> str:
    return step.text.partition("\n")[0].partition(" | ")[0][:200]


def _named(steps: Sequence[Step]) -> str:
    names = [f"step {step.number}" if step.number else f'"{_quote(step)[:40]}"' for step in steps]
    return ", ".join(names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3) or "any step"
