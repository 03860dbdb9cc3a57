"""The limits that a task puts on a whole plan's money and time."""

import re
from collections.abc import Iterator
from decimal import Decimal

from typing_extensions import TypedDict

from redraft.graphs.plan.amounts import Measure, amounts, spelled_out
from redraft.text.figures import find_figures

_HEDGE = r"(?:(?:is|of|at|about|around|roughly|approximately|only|just|[:=~-]) ?){0,4}"
_NEGATED = r"(?:\bno|not|n['’]t|\bnever|\bwithout) (?:[a-z]+ ){0,3}?(?:(?:more|longer) than|over|exceed(?:ing)?)"
_AT_MOST = re.compile(
    rf"(?:{_NEGATED}|[≤<]=?|\b(?:(?P<budget>budget(?=:| of| is))|budget|limit|cap(?:ped)?"
    r"|within|at most|max(?:imum)?|can (?:only )?spend"
    r"|(?<!\bno )(?<!not )(?:under|below|less than)|(?<!cost )(?<!costs )up to|(?P<owned>(?:i|we) (?:only )?have)))"
    rf" ?{_HEDGE}(?=(?P<rest>[^;()]{{1,50}}))",
    re.IGNORECASE,
)
_AT_MOST_AFTER = re.compile(
    r"(?<![\w.,$€£¥₹-])(?=(?P<rest>[$€£¥₹]?\d\S{0,20}(?: \w+)?)"
    r" (?:budget|limit|or less|max|to spend)\b(?P<more>.{0,20}))",
    re.IGNORECASE,
)
_OF_A_PART = re.compile(
    r"['’]? ?(?:/|(?:per|pp|(?:for |on )?(?:each|every)|apiece|an? (?:day|night|week|month|year|head|person)|daily"
    r"|nightly|weekly|monthly|of|from|away|walk(?:ing)?|driv(?:e|ing)|by (?:car|bus|train))\b)",
    re.IGNORECASE,
)
_NOT_TO_SPEND = re.compile(r" (?:in|of) ", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"\d[\d,]{0,15}(?:\.\d\d?)?k?(?=[.,]?(?: |$))(?! (?!and\b|for\b|in total)[a-z])")


class Limit(TypedDict):
    measure: Measure
    most: str
    """A decimal: of money, or of minutes."""
    unit: str
    """The currency, if one was named."""
    inferred: bool
    """Read from the task's words, not given as an input."""


def limits_in(task: str) -> list[Limit]:
    """The largest for each measure: a smaller one is a limit on some part."""
    limits: dict[Measure, Limit] = {}
    for _, most, measure, unit in sorted(_ceilings(spelled_out(task.replace("\n", "; ")))):
        limits[measure] = {"measure": measure, "most": f"{most.normalize():f}", "unit": unit, "inferred": True}
    return [limits[measure] for measure in sorted(limits)]


def _ceilings(task: str) -> Iterator[tuple[bool, Decimal, Measure, str]]:
    """Each starts with whether it is stated as a limit: what a person has counts only where none is."""
    for match in [*_AT_MOST.finditer(task), *_AT_MOST_AFTER.finditer(task)]:
        said, words = match.groupdict(), match["rest"]
        figure = next((figure for figure in find_figures(words) if words.startswith(figure.text)), None)
        if figure is None or (figure.kind == "number" and not (said.get("budget") and _PLAIN_NUMBER.match(words))):
            continue
        measure: Measure = "cost" if figure.kind in ("money", "number") else "time"
        end = re.compile(r"(?:k\b| \d+ minutes)?").match(words, len(figure.text))
        assert end
        rest = words[end.end() :] + said.get("more", "")
        if not (_OF_A_PART.match(rest) or (said.get("owned") and _NOT_TO_SPEND.match(rest))):
            for most, unit in amounts(words[: end.end()], measure, bare=measure == "cost")[:1]:
                yield not said.get("owned"), most, measure, unit
