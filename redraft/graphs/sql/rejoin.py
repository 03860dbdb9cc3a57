"""Rebuilds a query's joins from the schema's keys. It is a guess at what was meant, so it must be checked."""

from collections.abc import Iterator

from rapidfuzz import fuzz
from sqlglot import exp
from sqlglot.optimizer.scope import find_all_in_scope

from redraft.graphs.sql.catalog import Catalog, Field, Link, Table
from redraft.graphs.sql.clauses import conjuncts
from redraft.graphs.sql.query import Query
from redraft.graphs.sql.schema_slice import needs_quotes
from redraft.graphs.sql.words import words

_NEAR_SPELLING = 88

Sources = dict[Table, str]
"""The tables of one SELECT, each with its alias, or with ""."""


class _NoGuess(Exception):
    pass


def rejoined(query: Query) -> Iterator[str]:
    """The query with all of its tables, then with only those whose columns it uses."""
    for prune in (False, True):
        tree = query.written.copy()
        try:
            for select in list(tree.find_all(exp.Select)):
                _rejoin(select, query.catalog, prune=prune)
        except _NoGuess:
            continue
        for name in tree.find_all(exp.Identifier):
            if "start" not in name.meta:  # It comes from the schema, not from the draft.
                name.set("quoted", needs_quotes(name.name, query.dialect))
        yield tree.sql(query.dialect, comments=False)


def _rejoin(select: exp.Select, catalog: Catalog, *, prune: bool) -> None:
    if not (sources := _sources(select, catalog)):
        return
    tests = [test for join in select.args.get("joins") or () for test in conjuncts(join.args.get("on"))]
    written = {frozenset(c.name.lower() for c in test.find_all(exp.Column)) for test in tests if _is_join(test)}
    select.set("joins", None)
    select.where(*(test for test in tests if not _is_join(test) and test.find(exp.Column)), copy=False)

    homes: list[tuple[exp.Column, Field]] = []
    for column in list(find_all_in_scope(select, exp.Column)):
        if not _belongs_elsewhere(column, select, sources, catalog):
            homes.append((column, field := _home(column, sources, catalog)))
            sources.setdefault(field.table, "")
    used = {field.table for _, field in homes}
    if prune and select.is_star:
        raise _NoGuess
    first, *others = [table for table in sources if not prune or table in used] or list(sources)[:1]

    select.set("from_", exp.From(this=_table(first, sources)))
    joined = [first]
    for table in others:
        if table not in joined and not (path := catalog.path(table, joined)):
            raise _NoGuess
        for link in reversed(path) if table not in joined else ():
            joined.append(new := next(end for end in link.tables if end not in joined))
            pairs = _as_written(link, written, catalog).pairs
            on = exp.and_(*(_column(child, sources).eq(_column(parent, sources)) for child, parent in pairs))
            select.join(_table(new, sources), on=on, copy=False)
    for column, field in homes:
        column.replace(_column(field, sources))


def _sources(select: exp.Select, catalog: Catalog) -> Sources:
    """Empty unless they are distinct stored tables under inner joins: anything else was done on purpose."""
    start, joins = select.args.get("from_"), select.args.get("joins") or []
    nodes = [clause.this for clause in [start, *joins] if clause]
    ctes = {cte.alias.lower() for cte in select.root().find_all(exp.CTE)}
    if any(join.side for join in joins) or any(not isinstance(n, exp.Table) or n.name.lower() in ctes for n in nodes):
        return {}
    sources = {table: node.alias for node in nodes if (table := catalog.table(node.name, node.db))}
    return sources if len(sources) == len(nodes) else {}


def _is_join(test: exp.Expr) -> bool:
    return isinstance(test, exp.EQ) and isinstance(test.left, exp.Column) and isinstance(test.right, exp.Column)


def _belongs_elsewhere(column: exp.Column, select: exp.Select, sources: Sources, catalog: Catalog) -> bool:
    """A star, an output name, a string in double quotes, or a column of an outer SELECT."""
    qualifier = column.table.lower()
    if column.is_star:
        return True
    if any((alias or table.name).lower() == qualifier for table, alias in sources.items()):
        return False
    if qualifier:
        return qualifier in {t.alias_or_name.lower() for t in select.root().find_all(exp.Table, exp.Subquery)}
    outputs = {projection.alias.lower() for projection in select.selects}
    if column.name.lower() in outputs and column.find_ancestor(exp.Order, exp.Having, exp.Group):
        return True
    holders = {table for table in catalog.tables if table.column(column.name)}
    if not holders:
        return bool(column.this.args.get("quoted"))
    outer = select.parent_select
    return not holders & sources.keys() and bool(outer and holders & _sources(outer, catalog).keys())


def _home(column: exp.Column, sources: Sources, catalog: Catalog) -> Field:
    """The column that a name most likely means: in the table it was given, in the query's others, or nearby."""
    named = [table for table, alias in sources.items() if column.table.lower() in (alias.lower(), table.name.lower())]
    own = [*(named if column.table else ()), *sources]
    near = [link_end for table in sources for link in catalog.links[table] for link_end in link.tables]
    near += [link_end for table in near for link in catalog.links[table] for link_end in link.tables]
    for tables, exact in ((own, True), (own, False), (near, True)):
        for table in tables:
            for known in table.columns:
                if known.name.lower() == column.name.lower() or (not exact and _alike(column.name, known.name, table)):
                    return Field(table, known)
    raise _NoGuess


def _alike(guess: str, name: str, table: Table) -> bool:
    """`ship_id` is the `id` of `ships`, and `contry` is `country`."""
    first, second = (set(words(text)) - set(words(table.name)) for text in (guess, name))
    return bool(first and first == second) or fuzz.ratio(guess.lower(), name.lower()) >= _NEAR_SPELLING


def _as_written(link: Link, written: set[frozenset[str]], catalog: Catalog) -> Link:
    """Of several keys between two tables (origin, destination), the one that the draft chose."""
    for other in catalog.links[link.tables[0]]:
        names = frozenset(end.column.name.lower() for end in other.pairs[0])
        if set(other.tables) == set(link.tables) and names in written:
            return other
    return link


def _table(table: Table, sources: Sources) -> exp.Table:
    return exp.table_(table.name, db=table.schema if table.needs_schema else None, alias=sources.get(table) or None)


def _column(field: Field, sources: Sources) -> exp.Column:
    return exp.column(field.column.name, sources.get(field.table) or field.table.name)
