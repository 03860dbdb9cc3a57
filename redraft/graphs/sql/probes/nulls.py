"""Tests that NULL silently makes false for every row."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.query import shown
from redraft.state.findings import Finding


def equals_null(prober: Prober, scope: Scope) -> Iterator[Finding]:
    for null in find_all_in_scope(scope.expression, exp.Null):
        test = null.parent
        while isinstance(test, exp.Paren):
            test = test.parent
        if isinstance(test, exp.If) and null.arg_key == "this" and test.parent and test.parent.this:
            test = test.parent  # CASE x WHEN NULL
        elif not isinstance(test, exp.EQ | exp.NEQ | exp.GT | exp.GTE | exp.LT | exp.LTE | exp.In):
            continue
        issue = f"`{shown(test)}` compares with NULL, and such a comparison is never true."
        yield Finding(issue, "Use IS NULL or IS NOT NULL.", shown(test), kind="equals_null", subject=shown(test))


def not_in_null(prober: Prober, scope: Scope) -> Iterator[Finding]:
    for test in find_all_in_scope(scope.expression, exp.In, exp.NEQ):
        if isinstance(test, exp.In):
            inner = test.args.get("query") if _is_negated(test) else None
        else:
            inner = test.expression.this if isinstance(test.expression, exp.All) else None
        if not isinstance(inner, exp.Query) or len(inner.selects) != 1:
            continue
        listed = inner.unnest().copy().assert_is(exp.Query)
        column = listed.selects[0]
        name = exp.column(column.alias_or_name, quoted=True)
        nulls = exp.select("1 AS _one").from_(listed.subquery("_listed")).where(name.is_(exp.null()))
        if ctes := scope.expression.args.get("with_"):
            nulls.set("with_", ctes.copy())
        counted = exp.select("COUNT(*)").from_(nulls.limit(1000).subquery("_nulls")).having("COUNT(*) > 0")
        # Asked from inside the subquery's place, where it can see the tables that it is correlated with.
        place = prober.query.scope_of(inner.find(exp.Select) or test) or scope
        if found := prober.witness(place, counted):
            what = shown(column.unalias())
            rows = "1,000 or more rows" if found[0] == 1000 else f"{found[0]} of its rows"
            issue = f"NOT IN is never true here, because the subquery's `{what}` is NULL in {rows}."
            fix = f"Use NOT EXISTS, or add `{what} IS NOT NULL` to the subquery."
            yield Finding(issue, fix, what, kind="not_in_null", subject=what)


def _is_negated(test: exp.Expr) -> bool:
    negated = bool(test.args.get("negate"))
    while isinstance(parent := test.parent, exp.Paren | exp.Not | exp.Connector):
        negated ^= isinstance(parent, exp.Not)
        test = parent
    return negated
