"""Things that are often a mistake and sometimes meant, so they only advise."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.prober import SAMPLE, Prober
from redraft.graphs.sql.query import shown
from redraft.state.findings import Finding

_COMPARISONS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_NULL_REJECTING = (exp.EQ, exp.NEQ, exp.Like, exp.ILike, exp.In, *_COMPARISONS)


def integer_division(prober: Prober, scope: Scope) -> Iterator[Finding]:
    select = scope.expression
    for division in find_all_in_scope(select, exp.Div) if prober.query.engine.truncates_division else ():
        if _is_fractional(prober, division.left) or _is_fractional(prober, division.right):
            continue
        safe = exp.Nullif(this=division.right.copy(), expression=exp.Literal.number(0))
        whole, exact = division.copy(), division.copy()
        whole.set("expression", safe)
        exact.set("expression", safe.copy())
        exact.set("this", exp.paren(division.left) * exp.Literal.number("1.0"))
        rows = clauses.ungrouped(select, exp.alias_(whole, "_whole"), exp.alias_(exact, "_exact"))
        if clauses.aggregates(division):
            rows = rows.group_by(*(key.copy() for key in clauses.group_keys(select)))
        lossy = exp.select("1").from_(rows.limit(SAMPLE).subquery("_rows")).where("_whole <> _exact")
        if prober.witness(scope, lossy):
            issue = f"`{shown(division)}` divides whole numbers, and drops a remainder."
            fix = "Multiply the numerator by 1.0."
            yield Finding(issue, fix, shown(division), "advisory", "integer_division", shown(division))


def _is_fractional(prober: Prober, node: exp.Expr) -> bool:
    """Certainly so, without asking the data."""
    if isinstance(node, exp.Cast):
        return not node.to.is_type(*exp.DataType.INTEGER_TYPES)
    if isinstance(node, exp.Literal):
        return not node.is_int
    if field := prober.query.field(node):
        # SQLite stores a whole NUMERIC as an integer.
        kinds = "real|floa|doub" if prober.query.engine.flexible_types else "^(?!.*int(eger)?$)"
        return bool(re.search(kinds, field.column.type, re.I))
    if isinstance(node, exp.Paren | exp.Sum | exp.Min | exp.Max | exp.Binary | exp.Nullif | exp.Coalesce):
        return any(_is_fractional(prober, child) for child in node.iter_expressions())
    return isinstance(node, exp.Avg | exp.Extract)


def left_join_undone(prober: Prober, scope: Scope) -> Iterator[Finding]:
    optional = {join.alias_or_name for join in clauses.joins(scope.expression) if join.side == "LEFT"}
    for test in clauses.conjuncts(scope.expression.args.get("where")):
        for alias in sorted(optional):
            if _rejects_null(test, alias):
                name = prober.name(scope, alias)
                issue = f"WHERE drops the rows that have no `{name}`, which the LEFT JOIN was keeping."
                fix = "Move the condition into ON, or write JOIN."
                yield Finding(issue, fix, shown(test), "advisory", "left_join_undone", name)


def _rejects_null(test: exp.Expr, alias: str) -> bool:
    if isinstance(test, exp.Connector):
        either = all if isinstance(test, exp.Or) else any
        return either(_rejects_null(side, alias) for side in (test.left, test.right))
    if isinstance(test, exp.Paren | exp.Not):
        return _rejects_null(test.this, alias)
    tolerant = test.find(exp.Coalesce, exp.Case, exp.If, exp.Query)
    return isinstance(test, _NULL_REJECTING) and not tolerant and alias in clauses.aliases(test)


def arbitrary_limit(prober: Prober, scope: Scope) -> Iterator[Finding]:
    select = scope.expression.assert_is(exp.Select)
    limit, offset = select.args.get("limit"), select.args.get("offset")
    if not limit or isinstance(select.parent, exp.Exists) or "WITH TIES" in limit.sql():
        return
    numbers = [limit.expression or limit.args.get("count"), offset.expression if offset else exp.convert(0)]
    if not all(number and number.is_int for number in numbers) or (last := sum(n.to_py() for n in numbers)) < 1:
        return
    keys = clauses.named("_key", clauses.order_keys(select))
    edge = select.select(*keys.values()).limit(2).offset(last - 1).subquery("_edge")
    pair = exp.select("COUNT(*)").from_(edge).group_by(*keys).having("COUNT(*) = 2")
    if _ends_in_a_key(prober, scope) or not prober.witness(scope, pair):
        return
    if keys:
        issue = f"The limit cuts through a tie: rows {last} and {last + 1} sort the same, and one is dropped."
        fix = "Break the tie in ORDER BY, or return every tied row."
    else:
        issue, fix = "LIMIT without ORDER BY keeps arbitrary rows.", "Add ORDER BY, or drop the limit."
    yield Finding(issue, fix, shown(limit), "advisory", "arbitrary_limit", shown(limit))


def _ends_in_a_key(prober: Prober, scope: Scope) -> bool:
    fields = filter(None, map(prober.query.field, clauses.order_keys(scope.expression)))
    return len(scope.selected_sources) == 1 and any(f.table.primary_key == (f.column.name,) for f in fields)
