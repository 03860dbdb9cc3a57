"""Reads a plan as its writer laid it out: a numbered list, bullets under days, or a table."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from redraft.graphs.plan.amounts import Measure, amounts
from redraft.graphs.plan.steps import AFTER, ALONGSIDE, LABELS, Step

_STEP = re.compile(
    r"(?P<indent> *)(?:#+ |\| ?)?(?:step (?P<n>\d{1,3})\b[.):]?|(?P<m>\d{1,3})(?:[.)]| ?\|)(?=\s))", re.I
)
_ITEM = re.compile(r"(?P<indent> *)(?:[-*+•] |\|)")
_DAY = re.compile(r"\W*(?:(?:day|week|phase) \d|(?:mon|tues|wednes|thurs|fri|satur|sun)day\b)", re.I)
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*]*\*\*:?\s*|\w[^.:]{0,60}:\s*")
_TOTAL = re.compile(
    r"\W*(?:\d+\. (?=[\w ]{0,25}:))?(?:(?:the|grand|estimated|overall|running|trip|\w*day(?: \d+)?|daily|in) ){0,2}"
    r"(?:sub-?)?total\b|\W*(?:altogether|all told|in all\b|sum:|overall(?: cost| time|:))",
    re.I,
)
_TOTAL_IN_PROSE = re.compile(r"[A-Z].*\b(?:total|altogether)\b")
_LABEL = re.compile(r"(?:estimated )?(cost|time):", re.I)
_LABELLED = re.compile(r"\((?:cost|time):", re.I)
_NOTES = re.compile(r"\W*(?:[\w-]+ ){0,2}(?:tips|notes|assumptions|reminders|alternatives)\W*$", re.I)
_RECAP = re.compile(
    r"\W*(?:(?:estimated|total|trip) )?(?:(?:budget|costs?|expenses)(?: \w+)?|summary|totals?)(?: ?\(.*\))?\W*$", re.I
)
_REMARK = re.compile(r"[^\s*-].*\b(?:budget|remaining|leaves|left|to spare)\b|\W*(?:budget|remaining|left)\b", re.I)
_COLUMNS = {"cost": r"(?!running|cumul).*\b(?:cost|price|total|amount)", "time": r".*\bduration"}


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    recap: list[Step] = field(default_factory=list)
    """The rows under a heading such as "Budget". They may repeat the steps' costs, or add to them."""
    totals: list[tuple[list[Step], str]] = field(default_factory=list)
    """Each line that states a total, after the steps or rows that come before it."""
    closing: list[str] = field(default_factory=list)
    """The lines after the last step."""
    notes: list[str] = field(default_factory=list)
    """The lines under a heading such as "Tips", whose amounts are not added up."""

    @property
    def is_one_list(self) -> bool:
        return [step.number for step in self.steps] == list(range(1, len(self.steps) + 1))

    def units(self, measure: Measure) -> set[str]:
        return {unit for step in (*self.steps, *self.recap) for _, unit in step.stated(measure)}

    def is_plain(self, measure: Measure) -> bool:
        """Whether there is only one way to add it up."""
        single = all(step.labels(measure) or len(step.stated(measure)) < 2 for step in self.steps)
        if measure == "time":
            overlaps = (re.search(r"(?i)\b(?:(?:mean)?while|parallel|same time)\b", step.text) for step in self.steps)
            return single and self.is_one_list and not any(overlaps)
        return single and not self.recap and (self.is_one_list or len({step.section for step in self.steps}) == 1)

    def sums(self, measure: Measure) -> list[Decimal]:
        """What it may come to, the least first."""
        if measure == "time":
            return [self._duration()]
        steps, recap = (sum((row.amount(measure) for row in rows), Decimal(0)) for rows in (self.steps, self.recap))
        return [steps] if steps == recap else sorted({max(steps, recap), steps + recap})

    def _duration(self) -> Decimal:
        starts: dict[int, Decimal] = {}
        ends: dict[int, Decimal] = {0: Decimal(0)}
        for place, step in enumerate(self.steps, 1):
            beside = [starts[number] for number in step.refers_to(ALONGSIDE) if number in starts]
            waits = [ends[number] for number in step.refers_to(AFTER) if number in ends]
            starts[place] = max([*(beside or ends.values()), *waits])
            ends[place] = starts[place] + step.amount("time")
        return max(ends.values())


def read_plan(draft: str) -> Plan:
    reader, lines = _Reader(), draft.expandtabs(4).replace("\N{NO-BREAK SPACE}", " ").splitlines()
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        reader.read(line, apart=not above.strip(), header=bool(re.fullmatch(r"\|[ :|-]*-[ :|-]*", below)))
    plan = reader.plan
    plan.steps = [step for step in plan.steps if step.text]
    if not plan.steps:
        plan.steps, plan.recap = plan.recap, []
    return plan


class _Reader:
    def __init__(self) -> None:
        self.plan = Plan()
        self._kind: Literal["steps", "recap", "notes"] = "steps"
        self._section = 0
        self._open: Step | None = None
        """The step that further lines belong to."""
        self._day: Step | None = None
        """A day's heading, which stands as a step until the entries under it replace it."""
        self._columns: list[str] = []

    def read(self, written: str, *, apart: bool, header: bool) -> None:
        line = re.sub(r"\*\*|__|`", "", written)
        self.plan.closing.append(line)
        start = _STEP.match(line) or _ITEM.match(line)
        if header:
            self._columns, self._open = line.split("|"), None
        elif not re.search(r"\w", line):
            return
        elif re.search(r"\d", line) and _is_total(line, self._open, apart=apart):
            self.plan.totals.append(([*self._rows], line))
            self._open = self._open if line.startswith("  ") else None
        elif not start and self._is_heading(written, line):
            self._begin_section(line)
        elif self._kind == "notes" and not self._resumes(line):
            self.plan.notes.append(line)
        elif self._open and (not start or self._is_within(start, self._open)):
            self._open.text += f"\n{line}" if _LABELLED.search(line) or not _REMARK.match(line) else ""
        elif (start or self._day) and (_STEP.match(line) or not _REMARK.match(line)):
            self._add(line, start)

    @property
    def _rows(self) -> list[Step]:
        return self.plan.recap if self._kind == "recap" else self.plan.steps

    def _is_heading(self, written: str, line: str) -> bool:
        if _NOTES.match(line) or _RECAP.match(line) or _DAY.match(line):
            return not line.startswith(" ") and not _LABEL.match(line)
        return line.startswith("#") or bool(
            _HEADING.fullmatch(written) and not amounts(line, "cost") and not self._open
        )

    def _begin_section(self, heading: str) -> None:
        self._kind = "notes" if _NOTES.match(heading) else "recap" if _RECAP.match(heading) else "steps"
        self._section, self._open, self._columns = self._section + 1, None, []
        self._day = Step(None, heading, section=self._section) if _DAY.match(heading) else None
        if self._day:
            self.plan.steps.append(self._day)

    def _resumes(self, line: str) -> bool:
        """Whether a line among notes is the plan's next step."""
        number = _number(_STEP.match(line))
        return bool(_LABELLED.search(line)) or number == len(self.plan.steps) + 1

    def _is_within(self, start: re.Match[str], step: Step) -> bool:
        under_a_number = start.re is _ITEM and step.number is not None and "|" not in start[0]
        return under_a_number or len(start["indent"]) > step.indent + 1

    def _add(self, line: str, start: re.Match[str] | None) -> None:
        text = line[start.end() if start else 0 :].strip()
        if line.startswith("|"):
            text += "".join(f" | {label}" for label in _labelled_cells(self._columns, line.split("|")))
        step = Step(_number(start), text, len(start["indent"]) if start else 0, self._section)
        if self._day and (step.gives("cost") or not self._day.gives("cost")):
            self._day.text = ""
        self._kind = "steps" if self._kind == "notes" else self._kind
        self._rows.append(step)
        self._open, self.plan.closing = step if start and "|" not in start[0] else None, []


def _number(start: re.Match[str] | None) -> int | None:
    return int(start["n"] or start["m"]) if start and start.re is _STEP else None


def _labelled_cells(columns: list[str], cells: list[str]) -> list[str]:
    """A row's cost and time, each from the last column that is headed so."""
    found = {
        measure: f"{measure}: {cell.strip(' –—') or 0}"
        for column, cell in zip(columns, cells, strict=False)
        for measure, heading in _COLUMNS.items()
        if re.match(heading, column.strip(), re.I) and not (measure == "cost" and amounts(cell, "time"))
    }
    return list(found.values())


def _is_total(line: str, last: Step | None, *, apart: bool) -> bool:
    """Under a step that gives no amounts of its own, such a line is the step's cost or time."""
    if _TOTAL.match(line) and not line.startswith("  "):
        return True
    repeats = [measure for measure in LABELS if amounts(line, measure) and (not last or last.stated(measure))]
    if not repeats or _STEP.match(line):
        return False
    label = _LABEL.match(line)
    again = apart and label and last and last.labels("cost" if label[1].lower() == "cost" else "time")
    return bool(_TOTAL.match(line) or again or (_TOTAL_IN_PROSE.match(line) and not _LABELLED.search(line)))
