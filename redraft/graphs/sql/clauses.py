"""Questions about one SELECT that need no database."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope, walk_in_scope

_UNLISTED_AGGREGATES = ("total", "json_group_array", "json_group_object", "jsonb_group_array")


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    if isinstance(condition, exp.Where | exp.Having | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return conjuncts(condition.left) + conjuncts(condition.right)
    return [condition] if condition else []


def joins(select: exp.Expr) -> list[exp.Join]:
    return list(find_all_in_scope(select, exp.Join))


def conditions(select: exp.Expr) -> list[exp.Expr]:
    """The ANDed parts of every ON, and of WHERE."""
    clauses = [*(join.args.get("on") for join in joins(select)), select.args.get("where")]
    return [part for clause in clauses for part in conjuncts(clause)]


def branches(select: exp.Expr) -> list[exp.Expr]:
    """Each WHEN of a CASE with no operand, and each FILTER's WHERE. The condition is its `this`."""
    whens = [
        when
        for when in find_all_in_scope(select, exp.If)
        if not (when.arg_key == "ifs" and when.parent and when.parent.this)
    ]
    return [*whens, *(call.expression for call in find_all_in_scope(select, exp.Filter))]


def filters(select: exp.Expr, alias: str) -> list[exp.Expr]:
    """The conditions that a row of one source must meet. An outer join's ON does not bind its kept side."""
    kept = []
    for condition in conditions(select):
        join = condition.find_ancestor(exp.Join, exp.Select)
        outer = isinstance(join, exp.Join) and join.side
        if not outer or (outer == "LEFT" and join and join.alias_or_name == alias):
            kept.append(condition)
    return kept


def aliases(node: exp.Expr) -> set[str]:
    """The sources that an expression reads, apart from those of its own subqueries."""
    own = {source.alias_or_name for source in node.find_all(exp.Table, exp.Subquery, exp.UDTF)}
    return {column.table for column in node.find_all(exp.Column) if column.table} - own


def is_aggregate(node: exp.Expr) -> bool:
    if isinstance(node, exp.Min | exp.Max):
        return not node.expressions  # With two arguments, SQLite's MIN and MAX are scalar.
    if isinstance(node, exp.Anonymous):
        return node.name.lower() in _UNLISTED_AGGREGATES
    return isinstance(node, exp.AggFunc | exp.JSONArrayAgg)


def window_of(aggregate: exp.Expr) -> exp.Window | None:
    call = aggregate.parent if isinstance(aggregate.parent, exp.Filter) else aggregate
    return call.parent if isinstance(call.parent, exp.Window) and call.arg_key == "this" else None


def partition_keys(window: exp.Window) -> list[exp.Expr]:
    """Its own, or those of the named window that it builds on."""
    select, base = window.parent_select, window.args.get("alias")
    defined = [w for w in (select and select.args.get("windows")) or () if base and w.name == base.name]
    return window.args.get("partition_by") or (partition_keys(defined[0]) if defined else [])


def aggregates(select: exp.Expr) -> list[exp.Expr]:
    """The aggregates that collapse rows, so not those over a window."""
    return [node for node in walk_in_scope(select) if is_aggregate(node) and not window_of(node)]


def is_grouped(select: exp.Expr) -> bool:
    return bool(select.args.get("group") or aggregates(select))


def group_keys(select: exp.Expr) -> list[exp.Expr]:
    group = select.args.get("group")
    if not group:
        return []
    if group.args.get("all") and not group.expressions:
        return [p.unalias() for p in select.expressions if p.find(exp.Column) and not aggregates(p)]
    keys: list[exp.Expr] = []
    for key in group.iter_expressions():
        sets = isinstance(key, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple)
        keys += key.find_all(exp.Column) if sets else [key] if key.find(exp.Column) else []
    return keys


def order_keys(select: exp.Expr) -> list[exp.Expr]:
    """What ORDER BY sorts on, with output names replaced by their expressions."""
    outputs = {p.alias: p.this for p in select.expressions if isinstance(p, exp.Alias)}

    def expand(node: exp.Expr) -> exp.Expr:
        return outputs.get(node.name, node) if isinstance(node, exp.Column) and not node.table else node

    order = select.args.get("order")
    return [expand(ordered.this) for ordered in order.expressions] if order else []


def source_node(select: exp.Expr, alias: str) -> exp.Expr:
    """The table or subquery that FROM or JOIN gives this alias."""
    nodes: Iterator[exp.Expr] = find_all_in_scope(select, exp.Table, exp.Subquery, exp.UDTF)
    return next(node for node in nodes if node.alias_or_name == alias)


def is_function(scope: Scope, alias: str) -> bool:
    """UNNEST, LATERAL, VALUES and table functions, which cannot be queried apart from their SELECT."""
    source = scope.sources[alias]
    if isinstance(source, Scope):
        return source.is_udtf or not isinstance(source.expression, exp.Query)
    return not isinstance(source.this, exp.Identifier)


def ungrouped(select: exp.Expr, *projections: exp.Expr | str) -> exp.Select:
    """The rows that FROM and WHERE give, before any grouping, order or limit."""
    kept = {key: select.args.get(key) for key in ("with_", "from_", "joins", "laterals", "where")}
    rows = exp.Select()
    for key, value in kept.items():
        rows.set(key, [item.copy() for item in value] if isinstance(value, list) else value and value.copy())
    return rows.select(*(p if isinstance(p, str) else p.copy() for p in projections), copy=False)


def alone(select: exp.Expr, alias: str, *projections: exp.Expr | str, filtered: bool = False) -> exp.Select:
    """A SELECT over one of the sources, with the conditions on that source alone if `filtered`."""
    rows = ungrouped(select, *projections)
    source = source_node(select, alias).copy()
    for node, key in ((source, "joins"), (rows, "joins"), (rows, "laterals"), (rows, "where")):
        node.set(key, None)
    own = [c.copy() for c in filters(select, alias) if aliases(c) == {alias}] if filtered else []
    return rows.from_(source, copy=False).where(*own, copy=False)


def named(prefix: str, expressions: list[exp.Expr]) -> dict[str, exp.Expr]:
    """Expressions as projections with names of our own: `_key0`, `_key1`."""
    return {f"{prefix}{i}": exp.alias_(e.copy(), f"{prefix}{i}") for i, e in enumerate(expressions)}
