"""Calculations and numbers that an English question asks for, and the query lacks."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.query import Query
from redraft.graphs.sql.words import words
from redraft.state.findings import Finding

_QUOTED = re.compile(r"""(?<!\w)(?:'[^']{0,200}'|["“][^"”]{0,200}["”])(?!\w)""")
# A share or a multiple is written as another number in SQL.
_NUMBER = re.compile(r"(?<![\w.,/:-])\d+(?:,\d{3})*(?:\.\d+)?(?![\w%/:-]|[.,]\d| (?:percent|thousand|[mb]illion))")


class _Operation(NamedTuple):
    cue: str
    lack: str
    is_in: Callable[[Query], object]


def _has(*kinds: type[exp.Expr]) -> Callable[[Query], object]:
    return lambda query: query.written.find(*kinds)


def _counts(query: Query) -> bool:
    """Or it shows a stored amount: "how many people" may be a population."""
    fields = [query.field(column.unalias()) for column in query.tree.selects]
    return bool(query.written.find(exp.Count, exp.Sum)) or not all(field and field.column.is_text for field in fields)


def _excludes(query: Query) -> bool:
    flags = any(node.name.lower() in ("0", "f", "n", "no", "false") for node in query.written.find_all(exp.Literal))
    negations = (exp.Not, exp.NEQ, exp.Except, exp.Is, exp.Boolean, exp.LT, exp.LTE, exp.GT, exp.GTE)
    return flags or bool(query.written.find(*negations))


def _splits(query: Query) -> bool:
    tree = query.written
    lone_row = isinstance(tree, exp.Select) and all(column.find(exp.AggFunc) for column in tree.selects)
    return not lone_row or bool(tree.find(exp.Group, exp.Window, exp.Div))


def _descends(query: Query) -> bool:
    keys = list(query.written.find_all(exp.Ordered))
    return not keys or any(key.args.get("desc") for key in keys)


_EXCLUSION = r"not|never|without|\w+n['\u2019]t|(?:has|have|had|with) no"
_ORDER = "sorted|(?:sort|ordered) by|ascending|descending|alphabetical(?:ly)?"
_OPERATIONS = (
    _Operation("how many", "counts nothing", _counts),
    _Operation(r"average|(?<=the )mean", "averages nothing", _has(exp.Avg, exp.Div)),
    _Operation(
        r"(?<!\bat )(?:most|least)|fewest|m(?:ax|in)imum|(?:high|low|larg|small|bigg|great|old|young|long|short)est",
        "picks no extreme",
        _has(exp.Max, exp.Min, exp.Order, exp.All, exp.ArgMax, exp.ArgMin),
    ),
    _Operation(_EXCLUSION, "excludes nothing", _excludes),
    _Operation("for each|in each", "returns one row", _splits),
    _Operation(_ORDER, "sorts nothing", _has(exp.Order)),
    _Operation("descending", "sorts nothing downwards", _descends),
)


def asks_to_exclude(question: str) -> bool:
    return bool(re.search(rf"\b(?:{_EXCLUSION})\b", question, re.I))


def asks_for_order(question: str) -> bool:
    return bool(
        re.search(rf"\b(?:{_ORDER}|sort|rank(?:ed)?|order by|in (?:the )?order|\w+est first)\b", question, re.I)
    )


def unused_operations(prober: Prober) -> Iterator[Finding]:
    asked = _QUOTED.sub(" ", prober.question)
    # "Average" may be a column's name, and "not" part of a status.
    written = {word for node in prober.query.written.find_all(exp.Column, exp.Literal) for word in words(node.name)}
    for operation in _OPERATIONS:
        cue = re.search(rf"\b(?:{operation.cue})\b", asked, re.I)
        if cue and not set(words(cue[0])) <= written and not operation.is_in(prober.query):
            issue = f"The question says “{cue[0]}”, but the query {operation.lack}."
            yield Finding(issue, "Add that step if it is meant.", "", "advisory", "unused_operation", operation.lack)


def unused_numbers(prober: Prober) -> Iterator[Finding]:
    nodes = prober.query.written.find_all(exp.Literal, exp.Identifier)
    written = {float(number) for node in nodes for number in re.findall(r"\d+(?:\.\d+)?", node.name)}
    for number in _NUMBER.findall(prober.question):
        # "At least 2" may be `> 1`, and "at least 1" a plain join.
        if (value := float(number.replace(",", ""))) > 1 and not written & {value - 1, value, value + 1}:
            issue = f"The question gives the number {number}, but the query never uses it."
            yield Finding(issue, "Use it if it is meant.", "", "advisory", "unused_value", number)
            return
