"""Which stored row a value came from, and whether a join can repeat that row."""

from collections.abc import Collection, Iterable, Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, walk_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.query import projection


def value_columns(node: exp.Expr) -> list[exp.Column]:
    """The columns whose values an expression can take, leaving out those that only pick a CASE branch."""

    def picks(child: exp.Expr) -> bool:
        return isinstance(child.parent, exp.If | exp.Case) and child.arg_key == "this"

    nodes = walk_in_scope(node, prune=picks)
    return [n for n in nodes if isinstance(n, exp.Column) and n.table and not n.is_star and not picks(n)]


def passes_rows_on(source: exp.Table | Scope) -> bool:
    """A CTE or subquery that neither groups nor removes duplicates hands its join's repeats to its reader."""
    select = source.expression if isinstance(source, Scope) else None
    return isinstance(select, exp.Select) and not clauses.is_grouped(select) and not select.args.get("distinct")


def has_join(scope: Scope) -> bool:
    sources = [source for _, source in scope.selected_sources.values()]
    return len(sources) > 1 or any(isinstance(s, Scope) and passes_rows_on(s) and has_join(s) for s in sources)


def identify(
    prober: Prober, scope: Scope, select: exp.Select, alias: str, columns: Iterable[str] = ()
) -> Iterator[tuple[str, exp.Expr]]:
    """Yield the expressions that tell apart the rows behind some columns of a source, each with its table.

    `select` is a copy of the scope's SELECT, and is rewritten to expose them.
    """
    source, node = scope.sources[alias], clauses.source_node(select, alias)
    table = prober.query.table(scope, alias)
    if table and table.row_id:
        yield from ((str(table), exp.column(name, alias, quoted=True)) for name in table.row_id)
        return
    behind = [c for name in columns if (p := projection(source, name)) for c in value_columns(p)]
    if isinstance(source, Scope) and passes_rows_on(source) and (inner := by_source(source, behind)):
        body = source.expression.copy().assert_is(exp.Select)
        keys = [key for name, used in inner.items() for key in identify(prober, source, body, name, used)]
    else:
        body = exp.select("*").from_(node.copy())
        keys = [(prober.name(scope, alias), exp.Window(this=exp.RowNumber()))]
    exposed = clauses.named("_row", [key for _, key in keys])
    node.replace(body.select(*exposed.values()).subquery(exp.to_identifier(alias, quoted=True)))
    for (label, _), name in zip(keys, exposed, strict=True):
        yield label, exp.column(name, exp.to_identifier(alias, quoted=True))


def by_source(scope: Scope, columns: Iterable[exp.Column]) -> dict[str, list[str]]:
    """Empty when a column comes from UNNEST or the like, whose rows have no identity."""
    found: dict[str, list[str]] = {}
    for column in columns:
        if column.table in scope.selected_sources:
            found.setdefault(column.table, []).append(column.name)
    return {} if any(clauses.is_function(scope, alias) for alias in found) else found


def cannot_repeat(prober: Prober, scope: Scope, start: Collection[str], *, ask_data: bool) -> bool:
    """Whether every other source is reached from `start` by a unique key, so that it adds at most one row."""
    sources = [scope.sources[alias] for alias in start]
    if any(isinstance(source, Scope) and passes_rows_on(source) and has_join(source) for source in sources):
        return False
    unknown = set(scope.selected_sources) - set(start)
    while unknown:
        reached = {a for a in sorted(unknown) if _is_unique(prober, scope, a, _pinned(scope, a, unknown), ask_data)}
        if not reached:
            return False
        unknown -= reached
    return True


def _pinned(scope: Scope, alias: str, unknown: set[str]) -> list[exp.Expr]:
    """The columns of a source that are set equal to something already known."""
    equalities = [c for c in clauses.filters(scope.expression, alias) if isinstance(c, exp.EQ)]
    return [
        column
        for equality in equalities
        for column, other in ((equality.left, equality.right), (equality.right, equality.left))
        if isinstance(column, exp.Column) and column.table == alias
        if not clauses.aliases(other) & unknown and not isinstance(other, exp.Any)
    ]


def _is_unique(prober: Prober, scope: Scope, alias: str, columns: list[exp.Expr], ask_data: bool) -> bool:
    names = {column.name.lower() for column in columns}
    source = scope.sources[alias]
    if table := prober.query.table(scope, alias):
        keys = filter(None, [table.primary_key, *table.unique_keys])
        if any({name.lower() for name in key} <= names for key in keys):
            return True
    elif isinstance(source, Scope) and isinstance(select := source.expression, exp.Select):
        given = [projection(source, column.name) for column in columns]
        plain = not select.find(exp.Rollup, exp.Cube, exp.GroupingSets)
        if plain and clauses.is_grouped(select) and all(key in given for key in clauses.group_keys(select)):
            return True
    if not ask_data or not columns or clauses.is_function(scope, alias):
        return False
    rows = clauses.alone(scope.expression, alias, "1", filtered=True)
    present = (column.is_(exp.null()).not_() for column in columns)
    return not prober.witness(scope, rows.where(*present).group_by(*(c.copy() for c in columns)).having("COUNT(*) > 1"))
