"""Numbers and dates that are stored as text, where the query orders, compares or adds them as they are."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.cells import is_day, number_in, readings
from redraft.graphs.sql.probes.operations import asks_for_order
from redraft.graphs.sql.probes.prober import Prober, doubt
from redraft.graphs.sql.query import shown
from redraft.graphs.sql.values import table_node
from redraft.state.findings import Finding

_ROWS = 1000
_TESTS: dict[type[exp.Expr], Callable[[Any, Any], bool]] = {
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}

Meanings = dict[str, Any]
"""Each sampled text, with the number or the moment that it stands for. Others, such as `TBD`, are left out."""


def sorted_as_text(prober: Prober, scope: Scope) -> Iterator[Finding]:
    select = scope.expression
    # Where no row is picked by its rank, and none was asked for, a wrong order costs the reader little.
    matters = bool(select.args.get("limit")) or asks_for_order(prober.question)
    uses: list[tuple[exp.Expr, exp.Expr]] = [(key, select) for key in clauses.order_keys(select)]
    uses += [(key.this, key) for key in find_all_in_scope(select, exp.Ordered) if key.find_ancestor(exp.Window)]
    uses += [(call.this, call) for call in find_all_in_scope(select, exp.Min, exp.Max)]
    for test in find_all_in_scope(select, exp.Between, *_TESTS):
        sides = list(test.iter_expressions())
        # Elsewhere, a number on one side makes it a comparison of numbers.
        if prober.query.engine.flexible_types or not any(side.is_number for side in sides):
            uses += [(side, test) for side in sides]
    for node, use in uses:
        texts, whole = _texts(prober, scope, node)
        what, ways = _meanings(texts)
        if not ways or not any(_misleads(use, texts, meanings, whole) for meanings in ways):
            continue
        field = prober.query.field(node)
        issue = f"`{field}` holds numbers as text, so they are ordered by their first digits: 9 comes after 10."
        fix = f"Cast `{shown(node)}` to a number, and leave out any value that is not one."
        if what == "dates":
            issue = f"`{field}` holds dates as text that does not start with the year, so they are not in date order."
            fix = f"Convert `{shown(node)}` to a date first."
        elif len(ways[0]) < len(texts):
            issue += " Some of its values are not numbers."
        if use is select and not matters:
            yield Finding(issue, fix, shown(node), "advisory", f"{what}_as_text", str(field))
        else:
            yield doubt(f"{what}_as_text", issue, fix, shown(node), str(field))


def added_as_text(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """An engine that adds up text at all reads `1,200` as 1, and `$5` or `TBD` as 0."""
    if not prober.query.engine.coerces_text:
        return
    for call in find_all_in_scope(scope.expression, exp.Sum, exp.Avg, exp.Cast):
        if isinstance(call, exp.Cast) and not call.to.is_type(*exp.DataType.NUMERIC_TYPES):
            continue
        texts, _ = _texts(prober, scope, call.this)
        what, ways = _meanings(texts)
        odd = [text for text in texts if not re.fullmatch(r"\s*-?[\d.]+\s*%?", text)] if what == "numbers" else []
        if odd := [text for text in odd if text in ways[0] or (isinstance(call, exp.Avg) and not _is_filtered(call))]:
            field = prober.query.field(call.this)
            like = f", such as {exp.Literal.string(odd[0][:40]).sql()}" if prober.may_show(call.this) else ""
            issue = f"`{field}` holds text that is not a plain number{like}, which `{shown(call)}` silently misreads."
            fix = "Strip symbols and separators with REPLACE, and leave out any value that is not a number."
            yield doubt("numbers_as_text", issue, fix, shown(call), str(field))


def _texts(prober: Prober, scope: Scope, node: exp.Expr) -> tuple[list[str], bool]:
    """A stored column's sampled texts, in the order of text, and whether those are all."""
    field = prober.query.field(node)
    if not field or field.column.labels or not (field.column.is_text or prober.query.engine.flexible_types):
        return [], True
    column = exp.column(field.column.name, quoted=True)
    rows = prober.rows(
        scope, exp.select(column).from_(table_node(field.table)).where(column.is_(exp.null()).not_()), _ROWS
    )
    return sorted({cell for (cell,) in rows if isinstance(cell, str) and cell.strip()}), len(rows) < _ROWS


def _meanings(texts: list[str]) -> tuple[str, list[Meanings]]:
    """What most of the texts are, and each way to read them."""
    numbers = {text: number for text in texts if (number := number_in(text)) is not None}
    if numbers and 2 * len(numbers) >= len(texts):
        return "numbers", [numbers]
    dates = {text: read for text in texts if not is_day(text) and (read := readings(text))}
    if not dates or 2 * len(dates) < len(texts):
        return "", []
    forms = set.intersection(*map(set, dates.values()))
    ways = [{text: read[form] for text, read in dates.items()} for form in forms]
    return "dates", ways or [{text: min(read.values()) for text, read in dates.items()}]


def _misleads(use: exp.Expr, texts: list[str], meanings: Meanings, whole: bool) -> bool:
    if isinstance(use, exp.Predicate):
        return _misplaces(use, texts, meanings)
    order = list(meanings.values())
    # MAX gives `TBD`, unless the query filters it out.
    strays = isinstance(use, exp.Max) and texts[-1] not in meanings and not _is_filtered(use)
    lone = whole and (select := use.parent_select) and not clauses.conditions(select) and not select.args.get("group")
    if isinstance(use, exp.Min | exp.Max) and lone and not isinstance(use.parent, exp.Window):
        return strays or (order[-1] != max(order) if isinstance(use, exp.Max) else order[0] != min(order))
    return strays or order != sorted(order)


def _is_filtered(call: exp.Expr) -> bool:
    tests = clauses.conditions(call.parent_select or call)
    return any(call.this in test.find_all(exp.Column) for test in tests)


def _misplaces(test: exp.Expr, texts: list[str], meanings: Meanings) -> bool:
    """Whether some value falls on the other side of a bound as text than as a number."""
    bounds = [side for side in test.iter_expressions() if isinstance(side, exp.Literal)]
    if not bounds:
        return list(meanings.values()) != sorted(meanings.values())
    for bound in bounds:
        # A date as a bound has its own probe.
        if (number := number_in(bound.name)) is None or not isinstance(next(iter(meanings.values())), float):
            continue
        if any((text < bound.name) != (value < number) for text, value in meanings.items() if value != number):
            return True
        passes = _TESTS.get(type(test))
        if passes and bound is test.expression and any(passes(t, bound.name) for t in texts if t not in meanings):
            return True
    return False
