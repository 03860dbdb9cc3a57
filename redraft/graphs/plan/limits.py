"""The limits that a task may put on a whole plan's money and time. They are guesses from English."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NotRequired

from typing_extensions import TypedDict

from redraft.graphs.plan.amounts import Measure, amounts, spelled_out
from redraft.text.figures import find_figures
from redraft.text.sentences import split_sentences

_CEILING = re.compile(
    r"(?:\b(?:budget|limit|within|at most|max(?:imum)?|(?<!no )(?<!not )(?:under|below|less than))"
    r"|(?:\bno|not|n['’]t) (?:\w+ )?(?:(?:more|longer) than|exceed))(?: is| of|:)?(?: about| around)? $",
    re.IGNORECASE,
)
_CEILING_AFTER = re.compile(r" (?:budget|limit|or less|max)\b", re.IGNORECASE)
_OF_A_PART = re.compile(
    r"['’]? ?(?:/|(?:per|pp|(?:for )?each|an? (?:day|night|week|month|head|person)|daily|of|from|walk|drive)\b)",
    re.IGNORECASE,
)
_BARE_BUDGET = re.compile(r"\bbudget(?: is| of|:) (\d[\d,]{0,15}k?)(?=\.?$|[,;] | for\b)", re.IGNORECASE)
_A_FLOOR = re.compile(r"(?:at least|no less than) $", re.IGNORECASE)
_MAY_LIMIT: dict[Measure, re.Pattern[str]] = {
    "cost": re.compile(r"\b(?:budget|limit|cap|spend|afford|have|up to|make (?:it|that))\b|\bfor $", re.IGNORECASE),
    "time": re.compile(r"\b(?:have|in|up to)(?: only)? $", re.IGNORECASE),
}


class Limit(TypedDict):
    measure: Measure
    most: str
    """A decimal: of money, or of minutes."""
    unit: str
    """The currency, if one was named."""
    inferred: bool
    """Read from the task's words, not given as an input."""
    doubtful: NotRequired[bool]
    """The wording has another reading, so the critic rules on a plan that goes over it."""


def limits_in(task: str) -> list[Limit]:
    """Largest first. Only the largest can be beyond doubt: a smaller one may replace it, or be for a part."""
    sentences = [sentence for line in task.splitlines() for sentence in split_sentences(line)]
    limits: dict[tuple[Measure, Decimal], Limit] = {}
    for most, clear, measure, unit in sorted((found for text in sentences for found in _ceilings(text)), reverse=True):
        doubtful = not clear or any(measure == other for other, _ in limits)
        limit: Limit = {"measure": measure, "most": f"{most.normalize():f}", "unit": unit, "inferred": True}
        limits.setdefault((measure, most), {**limit, "doubtful": doubtful})
    return list(limits.values())


def _ceilings(written: str) -> Iterator[tuple[Decimal, bool, Measure, str]]:
    """Each amount that may be a limit, and whether the words next to it say that it is."""
    sentence = spelled_out(written)
    for number in _BARE_BUDGET.findall(sentence):
        yield amounts(number, "cost", bare=True)[0][0], True, "cost", ""
    for figure in find_figures(sentence):
        measure: Measure = "cost" if figure.kind == "money" else "time"
        for found in re.finditer(rf"{re.escape(figure.text)}(?![.,]?\d)(?: \d+ minutes)?", sentence):
            before, after = sentence[: found.start()], sentence[found.end() :]
            clear = bool(_CEILING.search(before[-40:]) or _CEILING_AFTER.match(after))
            if (clear or _MAY_LIMIT[measure].search(before)) and not (
                _OF_A_PART.match(after) or _A_FLOOR.search(before)
            ):
                for most, unit in amounts(found[0], measure):
                    yield most, clear, measure, unit
