"""Extracted values, looked up in the source and compared with a second opinion's."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from redraft.graphs.extract import strict_json
from redraft.state.findings import CheckResult, Finding
from redraft.text.figures import Figure, find_figures, is_supported

SHOWN = 20

_START = r"(?<!\d)(?<!\d\.)(?!(?<=\d[,'’])\d{3}(?!\d))"
# A decimal point or a decimal comma, with each way to group digits.
_NOTATIONS = [
    re.compile(rf"{_START}(\d++(?:(?:{group}\d\d){{0,4}}(?:{group}\d{{3}})+)?)(?:{point}(\d++))?(?!\.?\d)")
    for point, group in [(r"\.", "[,'’]"), (r"\.", r"[^\S\n]"), (",", "[.'’]"), (",", r"[^\S\n]"), (r"\.", "(?!)")]
]
_CELL = re.compile(r"(?<![^,\n])-?(\d+)(?:\.(\d+))?(?![^,\n])")
"""A number that is a whole cell in a row of CSV."""
_MOMENT = re.compile(
    r"(?=\d)(?P<day>\d{4}-\d\d-\d\d)?[T ]?(?:(?P<time>\d\d:\d\d)(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?"
)
_LOCAL_DIGITS = 9  # The end of a phone number, which stays the same when a country's code is added.

Steps = tuple[str | int, ...]


def path(steps: Iterable[str | int]) -> str:
    return "$" + "".join(
        f".{step}" if str(step).isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]" for step in steps
    )


def check_values(draft: str, source: str, task: str = "") -> CheckResult:
    """Digits that the source lacks are a suspicion. Words may rightly differ, so they only direct the critic's eye."""
    known = _Source(f"{source}\n\n{task}")
    absent = [(steps, value) for steps, value in _leaves(strict_json.parse(draft)) if not known.states(value)]
    doubted = [(steps, value) for steps, value in absent if not known.has_digits_of(value)]
    groups = [[each] for each in doubted[:SHOWN]] + ([doubted[SHOWN:]] if doubted[SHOWN:] else [])
    findings = [
        Finding(
            f"{'; '.join(_line(*each) for each in group)} is not in the source.",
            "Copy the value from the source, unless it is rightly worked out from it.",
            kind="unsourced_value",
            subject=path(group[0][0]),
            suspicion=True,
        )
        for group in groups
    ]
    reworded = [_line(*each) for each in absent if known.has_digits_of(each[1])][:SHOWN]
    evidence = "\n".join(["These values are not in the source word for word:", *reworded]) if reworded else ""
    details = {"not_in_source": [_line(*each) for each in absent]}
    return CheckResult(findings, 1 / (1 + len(findings)), evidence, details)


def difference(draft: Any, opinion: Any) -> str | None:
    """Case, spacing, the order of a list, and an empty value for a missing one are no difference."""
    lines = [
        f"{path(steps)} is {_shown(ours)} in the draft, and {_shown(theirs)} in the second opinion."
        for steps, ours, theirs in _differences(draft, opinion, ())
    ]
    more = [f"{len(lines) - SHOWN} more values differ."] if len(lines) > SHOWN else []
    return "\n".join([*lines[:SHOWN], *more]) or None


class _Source:
    def __init__(self, text: str) -> None:
        self._text, self._folded = text, _folded(text)

    def states(self, value: str | float | None) -> bool:
        if isinstance(value, str):
            words = _folded(value)  # "204" is not in "INV-2041".
            edges = (r"(?<!\d)" * words[:1].isdigit(), r"(?!\d)" * words[-1:].isdigit())
            return words in self._folded and re.search(re.escape(words).join(edges), self._folded) is not None
        return value is None or isinstance(value, bool) or abs(Decimal(str(value))) in self._numbers

    def has_digits_of(self, value: str | float) -> bool:
        """Whether its digits are the source's in another form: a date, a phone number, a rate, a sum in cents."""
        if not isinstance(value, str):
            return abs(Decimal(str(value))) in self._converted
        if moment := _MOMENT.fullmatch(value):
            return self._has_day(moment["day"]) and self._has_time(moment["time"])
        runs, figures = re.findall(r"\d+", value), find_figures(value)
        digits = "".join(runs)[-_LOCAL_DIGITS if value.startswith("+") else 0 :]
        if len(digits) > 6 and digits in self._digits:
            return True
        if any(figure.kind == "date" for figure in figures) or not all(Decimal(run) in self._runs for run in runs):
            return bool(figures) and all(is_supported(f, self._figures) or f.value in self._numbers for f in figures)
        return True

    def _has_day(self, day: str | None) -> bool:
        """A month's name in another language is left to the critic, if the day and the year are beside it."""
        if not day or all(is_supported(figure, self._figures) for figure in find_figures(day)):
            return True
        year, _, number = day.split("-")
        found = re.finditer(rf"(?<!\d)0?{int(number)}\.? (?:de )?[^\W\d]+\.? (?:de )?{year}", self._text)
        return any(figure.kind != "date" for each in found for figure in find_figures(each[0])[:1])

    def _has_time(self, time: str | None) -> bool:
        return time in (None, "00:00") or all(is_supported(f, self._figures) for f in find_figures(time))

    @cached_property
    def _figures(self) -> tuple[Figure, ...]:
        return find_figures(self._text)

    @cached_property
    def _numbers(self) -> set[Decimal]:
        """Under each notation that fits: 1,234.50, 1.234,50, 1 234,50 and 1,23,450."""
        numbers = {f.value for f in self._figures if isinstance(f.value, Decimal) and f.kind not in ("period", "time")}
        is_csv = bool(re.search(r"[^\d\s],\S", self._text))
        found = (match for notation in [*_NOTATIONS, *[_CELL] * is_csv] for match in notation.findall(self._text))
        return numbers | {Decimal(re.sub(r"\D", "", whole) + "." + part) for whole, part in found}

    @cached_property
    def _converted(self) -> set[Decimal]:
        scales = {"percent": Decimal("0.01"), "money": Decimal(100)}
        return {f.value * scales[f.kind] for f in self._figures if f.kind in scales and isinstance(f.value, Decimal)}

    @cached_property
    def _runs(self) -> set[Decimal]:
        return set(map(Decimal, re.findall(r"\d+", self._text)))

    @cached_property
    def _digits(self) -> str:
        return re.sub(r"(?<=\d)[-()./ ]{1,3}(?=\d)", "", self._text)


def _leaves(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*steps, step))
    else:
        yield steps, value


def _differences(ours: Any, theirs: Any, steps: Steps) -> Iterator[tuple[Steps, Any, Any]]:
    if _comparable(ours) == _comparable(theirs):
        return
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours | theirs:
            yield from _differences(ours.get(key), theirs.get(key), (*steps, key))
    elif isinstance(ours, list) and isinstance(theirs, list):
        spare: dict[str, list[Any]] = {}
        for item in theirs:
            spare.setdefault(_comparable(item), []).append(item)
        unmatched = []
        for index, item in enumerate(ours):
            if twins := spare.get(_comparable(item)):
                twins.pop()
            else:
                unmatched.append(index)
        others = [item for items in spare.values() for item in items]
        for index in unmatched:
            yield from _differences(ours[index], others.pop(0) if others else None, (*steps, index))
        yield from (((*steps, index), None, item) for index, item in enumerate(others, len(ours)))
    else:
        yield steps, ours, theirs


def _comparable(value: Any) -> str:
    """Equal for equal values, and empty for an empty one."""
    if isinstance(value, dict):
        pairs = sorted((key, text) for key, item in value.items() if (text := _comparable(item)))
        return f"{{{pairs}}}" if pairs else ""
    if isinstance(value, list):
        return f"[{', '.join(items)}]" if (items := sorted(filter(None, map(_comparable, value)))) else ""
    if isinstance(value, str):
        return repr(_folded(value)) if value.strip() else ""
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _line(steps: Steps, value: Any) -> str:
    return f"{path(steps)}: {json.dumps(value, ensure_ascii=False):.100}"


def _shown(value: Any) -> str:
    return "absent" if value is None else f"{json.dumps(value, ensure_ascii=False):.200}"
