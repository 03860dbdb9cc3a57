"""A period that the data does not cover, or that is not the question's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.catalog import Field
from redraft.graphs.sql.probes.prober import Prober, doubt
from redraft.graphs.sql.query import shown
from redraft.graphs.sql.values import table_node
from redraft.state.findings import Finding

_YEAR = r"(?<![\d.,$€£])(?:19|20)\d\d(?![.,]?\d)"
_OPEN_ENDED = re.compile(r"\b(?:after|before|since|until|till|than|prior|through|by|least|most|over|under|to)\b", re.I)
_CLOCK = re.compile(r"\bcurrent_(?:date|timestamp)\b|\b(?:now|today|curdate) ?\(|'now'", re.I)
_GRACE = timedelta(days=7)
"""Data that ends this near to the end of a period covers it."""
_LAST_YEAR = 9000


def outside_the_data(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """A note, and no more: a query that moved to the period that the data has would answer another question."""
    windows: dict[Field, list[exp.Expr]] = defaultdict(list)
    branches = [branch.this for branch in clauses.branches(scope.expression)]
    groups = [clauses.conditions(scope.expression), *map(clauses.conjuncts, branches)]
    for tests in groups:
        windows.clear()
        for test in tests:
            fields = {prober.query.field(column) for column in test.find_all(exp.Column)}
            if len(fields) == 1 and (field := fields.pop()) and not test.find(exp.Query, exp.Is, exp.AggFunc):
                windows[field].append(test)
        for field, window in windows.items():
            yield from _against_span(prober, scope, field, window)


def _against_span(prober: Prober, scope: Scope, field: Field, tests: list[exp.Expr]) -> Iterator[Finding]:
    if not (span := prober.span(field)) or (last := date.fromisoformat(span[1][:10])).year > _LAST_YEAR:
        return

    def window(value: exp.Expr) -> exp.Expr:
        return exp.and_(*tests).transform(lambda node: value.copy() if isinstance(node, exp.Column) else node)

    def holds(moment: object) -> bool:
        value: exp.Expr = exp.Literal.string(moment)
        if not field.column.is_text and not prober.query.engine.flexible_types:
            value = exp.cast(value, "date" if field.column.type.lower() == "date" else "datetime")
        return bool(prober.witness(scope, exp.select("1").from_("(SELECT 1 AS _one) AS _row").where(window(value))))

    def recurs(day: date) -> bool:
        """The calendar repeats after 400 years, so such a filter has no end."""
        return holds(day.replace(year=day.year + 400))

    visible = prober.may_show(tests[0])
    stored = exp.select("1").from_(table_node(field.table)).where(window(exp.column(field.column.name, quoted=True)))
    if holds(span[1]):
        if not holds(last + _GRACE) or recurs(last + _GRACE):
            return
        issue = f"The data in `{field}` ends{f' on {last},' * visible} before the period does."
    elif holds(span[0]) or prober.witness(scope, stored):
        return
    else:
        covered = f": it runs from {span[0][:10]} to {last}" * visible
        issue = f"No `{field}` lies in the period that the query asks for{covered}. A zero means that there is no data."
    yield Finding(issue, "Keep the question's period.", shown(tests[0]), "advisory", "outside_data", str(field))


def other_year(prober: Prober) -> Iterator[Finding]:
    asked = {int(year) for year in re.findall(rf"(?<!\w){_YEAR}(?!\w)", prober.question)}
    literals = [node for node in prober.query.tree.find_all(exp.Literal) if not node.find_ancestor(exp.Limit)]
    written = {_year_meant(node, int(year)) for node in literals for year in re.findall(_YEAR, node.name)}
    # "After 2023" may start at 2024.
    allowed = (-1, 0, 1) if _OPEN_ENDED.search(prober.question) and _has_range(prober) else (0,)
    missing = {year for year in asked if not any(year + step in written for step in allowed)}
    inside = {year for year in missing if written and min(written) < year < max(written)}
    if (missing := missing - inside) and (others := written - asked):
        issue = f"The question says {min(missing)}, but the query filters on {min(others)}."
        yield doubt("other_year", issue, "Use the question's year.", "", str(min(missing)))


def _has_range(prober: Prober) -> bool:
    return bool(prober.query.tree.find(exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between))


def _year_meant(literal: exp.Literal, year: int) -> int:
    """`< '2025-01-01'` ends 2024, and `> '2023-12-31'` starts it."""
    test = literal.find_ancestor(exp.Predicate)
    if isinstance(test, exp.LT) and re.match(r"\d{4}-01(-01|$)", literal.name):
        return year - 1
    return year + (isinstance(test, exp.GT) and literal.name[4:10] == "-12-31")


def reads_the_clock(prober: Prober) -> Iterator[Finding]:
    clock = _CLOCK.search(prober.query.written.sql(prober.query.dialect, comments=False))
    if clock and prober.today and prober.today != date.today().isoformat():
        issue = f"The query reads the database's clock, but today is to be taken as {prober.today}."
        yield doubt("other_today", issue, "Write the dates out.", "", "clock")
