"""A sum over subtotals that overlap, as when an order's fee is in the subtotal of each product on it."""

from collections.abc import Iterator
from functools import reduce

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.probes.row_identity import by_source, cannot_repeat, has_join, identify, passes_rows_on
from redraft.graphs.sql.query import projection, shown
from redraft.state.findings import Finding


def overlapping_subtotals(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """The proof is two subtotals that begin with the same stored row."""
    for call in find_all_in_scope(scope.expression, exp.Sum):
        column = call.this
        if not isinstance(column, exp.Column) or isinstance(call.parent, exp.Window | exp.Filter):
            continue
        source = scope.sources.get(column.table)
        if not isinstance(source, Scope) or not (traced := _with_origin(prober, source, column.name)):
            continue
        body, table = traced
        alias = exp.to_identifier(column.table, quoted=True)
        origin = exp.column("_origin", alias)
        rows = clauses.ungrouped(scope.expression, "COUNT(*)").where(origin.is_(exp.null()).not_())
        clauses.source_node(rows, column.table).replace(body.subquery(alias))
        keys = (key.copy() for key in clauses.group_keys(scope.expression))
        if found := prober.witness(scope, rows.group_by(*keys, origin).having("COUNT(*) > 1")):
            issue = (
                f"`{shown(call)}` is inflated, because a join repeats rows of `{table}`: "
                f"one of them is in {found[0]:,} of the rows of `{prober.name(scope, column.table)}` that are added up."
            )
            fix = f"Take this total from `{table}` without the join."
            yield Finding(issue, fix, shown(call), kind="fan_out", subject=shown(call), disputable=True)


def _with_origin(prober: Prober, source: Scope, name: str) -> tuple[exp.Select, str] | None:
    """The grouped or DISTINCT subquery, with a column that names the first stored row in each of its rows."""
    value = projection(source, name)
    value = value.this if isinstance(value, exp.Sum) else value
    if not isinstance(value, exp.Column) or passes_rows_on(source) or not has_join(source):
        return None
    if not by_source(source, [value]) or cannot_repeat(prober, source, [value.table], ask_data=False):
        return None
    body = source.expression.copy().assert_is(exp.Select)
    if distinct := body.args.get("distinct"):
        if distinct.args.get("on") or clauses.is_grouped(body) or body.find(exp.Window):
            return None
        body = body.distinct(distinct=False).group_by(*(str(n + 1) for n in range(len(body.selects))))
    tables, keys = zip(*identify(prober, source, body, value.table, [value.name]), strict=True)
    texts: list[exp.Expr] = [exp.cast(key, "text") for key in keys]
    joined = reduce(lambda a, b: exp.DPipe(this=exp.DPipe(this=a, expression=exp.convert(",")), expression=b), texts)
    return body.select(exp.Min(this=joined).as_("_origin")), tables[0]
