"""Filters that test one row at a time, where the question is about something else."""

from collections.abc import Iterator
from itertools import combinations

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.operations import asks_to_exclude
from redraft.graphs.sql.probes.prober import SAMPLE, Prober, doubt
from redraft.graphs.sql.query import shown
from redraft.state.findings import Finding


def drops_nulls(prober: Prober, scope: Scope) -> Iterator[Finding]:
    select = scope.expression
    tested = [test.this for test in find_all_in_scope(select, exp.Is)]
    for place, test in enumerate(clauses.conjuncts(select.args.get("where"))):
        match = _opposite(test)
        # `<> ''` and `<> 0` mean to drop what is missing.
        if not match or match.this in tested or {"", "0"} & {value.name for value in match.find_all(exp.Literal)}:
            continue
        rows = clauses.ungrouped(select, "1 AS _one")
        clauses.conjuncts(rows.args["where"])[place].replace(match.this.is_(exp.null()))
        counted = exp.select("COUNT(*)").from_(rows.limit(1000).subquery("_rows")).having("COUNT(*) > 0")
        if found := prober.witness(scope, counted):
            name, count = shown(match.this), "1,000 or more" if found[0] == 1000 else found[0]
            issue = f"The filter on `{name}` also drops the rows where it is NULL, of which there are {count}."
            fix = f"Add OR {name} IS NULL to keep them, or AND {name} IS NOT NULL to show that they are meant to go."
            yield doubt("drops_nulls", issue, fix, shown(test), name)


def excludes_only_rows(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """For owners with no cat, `kind <> 'cat'` keeps an owner of a cat and a dog."""
    select = scope.expression
    if (
        not asks_to_exclude(prober.question)
        or select is not prober.query.tree
        or not (where := select.args.get("where"))
    ):
        return
    for test in find_all_in_scope(where, exp.NEQ, exp.Not, exp.Like, exp.In):
        if not (match := _opposite(test)) or not (keys := _owner_keys(prober, scope, match.this.table)):
            continue
        named = clauses.named("_key", keys)
        rows = clauses.ungrouped(select, *named.values(), exp.case().when(match, "1").else_("0").as_("_has"))
        next(node for node in rows.args["where"].walk() if node == test).replace(exp.true())
        mixed = exp.select("1").from_(rows.limit(SAMPLE).subquery("_rows")).group_by(*named)
        if prober.witness(scope, mixed.having("MIN(_has) < MAX(_has)")):
            name = prober.name(scope, match.this.table)
            issue = (
                f"`{shown(test)}` drops single rows of `{name}`. "
                "Something that has such a row stays in the result if it has any other row too."
            )
            fix = "To leave out everything that has such a row, use NOT EXISTS."
            yield doubt("excludes_only_rows", issue, fix, shown(test), name)


def _owner_keys(prober: Prober, scope: Scope, alias: str) -> list[exp.Expr]:
    """What identifies the things in the result, if they are not the tested table's own rows."""
    select = scope.expression.assert_is(exp.Select)
    if any(isinstance(call.this, exp.Star) for call in clauses.aggregates(select)):
        return []
    keys: list[exp.Expr] = []
    for column in (column for output in select.selects for column in find_all_in_scope(output, exp.Column)):
        field, table = prober.query.field(column), prober.query.table(scope, column.table)
        if not field or not table:
            return []
        if column.table != alias:
            keys += [exp.column(name, column.table, quoted=True) for name in table.row_id]
        elif len(prober.query.catalog.keys_behind(field)) > 1:
            keys.append(column)
        else:
            return []
    return list(dict.fromkeys(keys))


def _opposite(test: exp.Expr) -> exp.Expr | None:
    """For a test that a column is not some value, the test that it is."""
    match: exp.Expr
    if isinstance(test, exp.NEQ):
        match = exp.EQ(this=test.left.copy(), expression=test.right.copy())
    elif isinstance(test, exp.Not) or test.args.get("negate"):
        match = (test.this.unnest() if isinstance(test, exp.Not) else test).copy()
        match.set("negate", None)
    else:
        return None
    return match if isinstance(match, exp.EQ | exp.In | exp.Like | exp.ILike) and _tests_a_value(match) else None


def _tests_a_value(test: exp.Expr) -> bool:
    values = [side for side in test.iter_expressions() if side is not test.this]
    return isinstance(test.this, exp.Column) and all(isinstance(value, exp.Literal) for value in values)


def conflicting_filters(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """A question about both A and B, written as two tests of one row."""
    select = scope.expression
    for first, second in combinations(filter(_tests_a_value, clauses.conjuncts(select.args.get("where"))), 2):
        if first.this != second.this or first.this.table not in scope.selected_sources:
            continue
        matches = all(isinstance(test, exp.EQ | exp.Like | exp.ILike) for test in (first, second))
        if not (matches or _is_inside_out(first, second) or _is_inside_out(second, first)):
            continue
        if not prober.witness(scope, clauses.alone(select, first.this.table, "1").where(first.copy(), second.copy())):
            issue = f"No row meets both `{shown(first)}` and `{shown(second)}`, so the query finds nothing."
            fix = "Use OR for either value. For things that have a row of each, use INTERSECT or two EXISTS."
            yield doubt("conflicting_filters", issue, fix, shown(second), shown(first.this))


def _is_inside_out(lower: exp.Expr, upper: exp.Expr) -> bool:
    """Above 40 and below 30. A range that is merely empty may be a right answer."""
    if not (isinstance(lower, exp.GT | exp.GTE) and isinstance(upper, exp.LT | exp.LTE)):
        return False
    return lower.right.is_number and upper.right.is_number and bool(lower.right.to_py() > upper.right.to_py())
