"""Groups that do not fit the columns shown for them."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, walk_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.prober import Prober, doubt
from redraft.graphs.sql.probes.row_identity import cannot_repeat
from redraft.graphs.sql.query import shown
from redraft.state.findings import Finding, Severity

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)


def wrong_grain(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """A column that is neither grouped nor aggregated takes its value from any one row of the group."""
    select = scope.expression.assert_is(exp.Select)
    if not prober.query.engine.bare_columns or not clauses.is_grouped(select) or isinstance(select.parent, exp.Exists):
        return
    calls, keys = set(clauses.aggregates(select)), clauses.group_keys(select)
    extremes = {call for call in calls if isinstance(call, exp.Min | exp.Max)}
    follows = prober.query.engine.bare_columns_follow_extremes
    if follows and len(calls) == len(extremes) == 1:
        return
    severity: Severity = "advisory" if len(extremes) == 1 and keys and follows else "blocking"
    chosen = _bare(prober, scope, select.selects, keys)
    deciding = _bare(prober, scope, [*clauses.order_keys(select), *clauses.conjuncts(select.args.get("having"))], keys)
    if not (columns := list(dict.fromkeys(chosen + deciding))):
        return
    counts = clauses.named("_values", [_count_values(column) for column in columns])
    groups = select.select(*counts.values()).distinct(distinct=False)
    if deciding:  # It decides which groups are kept, so those left out matter too.
        for clause in ("having", "order", "limit", "offset"):
            groups.set(clause, None)
    mixed = exp.select(*counts).from_(groups.subquery("_groups")).where(" OR ".join(f"{c} > 1" for c in counts))
    for column, count in zip(columns, prober.witness(scope, mixed) or (), strict=False):
        if count > 1:
            name, where = shown(column), "one group" if keys else "the aggregated rows"
            issue = f"`{name}` has {count:,} different values in {where}, and the query takes just one of them."
            fix = f"Add `{name}` to GROUP BY, aggregate it, or leave it out."
            yield Finding(issue, fix, name, severity, "wrong_grain", name, disputable=True)


def one_of_many(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """A subquery that is compared as one value, and has several."""
    select = scope.expression.assert_is(exp.Select)
    test = select.parent.parent if isinstance(select.parent, exp.Subquery) else None
    if not prober.query.engine.takes_first_row or not isinstance(test, _COMPARISONS):
        return
    if select.args.get("limit") or len(select.selects) > 1 or select.is_star:
        return
    values = select.select(exp.alias_(select.selects[0].unalias(), "_value")).subquery("_all")
    if prober.witness(scope, exp.select("COUNT(*)").from_(values).having("COUNT(DISTINCT _value) > 1")):
        issue = "A subquery that is compared as one value gives several, and all but the first are ignored."
        fix = "Use IN, or MIN or MAX, or add ORDER BY and LIMIT 1."
        yield doubt("one_of_many", issue, fix, shown(test), shown(select))


def groups_of_one(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """Rows that are counted by their own key, but labelled with something else: every count is 1."""
    select = scope.expression
    keys, calls = clauses.group_keys(select), clauses.aggregates(select)
    labels = [p.unalias() for p in select.expressions if isinstance(p.unalias(), exp.Column)]
    if not labels or any(label in keys for label in labels) or select.find(exp.Rollup, exp.Cube, exp.GroupingSets):
        return
    if not any(isinstance(call, exp.Count) and call.this and call.this.is_star for call in calls):
        return
    for alias in scope.selected_sources:
        if _has_key(prober, scope, alias, keys) and cannot_repeat(prober, scope, [alias], ask_data=False):
            name = prober.name(scope, alias)
            issue = f"The query groups by the key of `{name}`, so each group is one row and every count is 1."
            fix = f"Group by `{shown(labels[0])}`."
            yield Finding(issue, fix, kind="wrong_grain", subject=name, disputable=True)
            return


def _has_key(prober: Prober, scope: Scope, alias: str, keys: list[exp.Expr]) -> bool:
    table = prober.query.table(scope, alias)
    grouped = {key.name.lower() for key in keys if isinstance(key, exp.Column) and key.table == alias}
    return bool(table and table.primary_key and {name.lower() for name in table.primary_key} <= grouped)


def _count_values(column: exp.Expr) -> exp.Expr:
    """NULL counts as a value."""
    distinct = exp.Count(this=exp.Distinct(expressions=[column.copy()]))
    return distinct + exp.Max(this=column.is_(exp.null()))


def _bare(prober: Prober, scope: Scope, roots: list[exp.Expr], keys: list[exp.Expr]) -> list[exp.Expr]:
    def settled(node: exp.Expr) -> bool:
        call = node.this if isinstance(node, exp.Filter) else node
        return node in keys or (clauses.is_aggregate(call) and not clauses.window_of(call))

    # GROUP BY LOWER(name) means to merge spellings, and any of them will do.
    merged = [c for key in keys if isinstance(key, exp.Lower | exp.Upper | exp.Trim | exp.Collate) for c in key.walk()]
    return [
        node
        for root in roots
        for node in walk_in_scope(root, prune=settled)
        if isinstance(node, exp.Column) and node.table in scope.selected_sources
        if not settled(node) and not _has_key(prober, scope, node.table, keys) and node not in merged
    ]
