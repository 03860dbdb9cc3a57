"""Slips in SQL. Each one runs, and gives another result on this database than the good query does."""

from collections.abc import Iterator
from decimal import Decimal

from sqlglot import exp

from redraft.errors import InputError
from redraft.graphs.sql.catalog import Catalog
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError
from redraft.graphs.sql.gold import same_result
from redraft.graphs.sql.query import parse
from redraft.graphs.sql.results import fetch

_BOUNDARIES: dict[type, type[exp.Binary]] = {exp.LT: exp.LTE, exp.LTE: exp.LT, exp.GT: exp.GTE, exp.GTE: exp.GT}
_Slip = tuple[str, exp.Expr | None]
"""A kind of defect, and what takes a node's place."""


def defects(database: Database, draft: str) -> Iterator[tuple[str, str]]:
    try:
        is_same = same_result(database, draft)
    except InputError:  # It does not run, which the checks have said.
        return
    dialect, catalog = database.engine.dialect, database.snapshot().catalog
    tree = parse(draft, dialect)
    for place, node in enumerate(tree.walk()):
        for kind, new in _slips(node, catalog):
            changed: exp.Expr = tree.copy()
            if node is tree and new:
                changed = new
            else:
                list(changed.walk())[place].replace(new)
            sql = changed.sql(dialect, pretty="\n" in draft.strip())
            try:
                fetch(database, sql, limit=1)
            except QueryError:
                continue
            if not is_same(sql):
                yield kind, sql


def _slips(node: exp.Expr, catalog: Catalog) -> Iterator[_Slip]:
    if isinstance(node, exp.Where | exp.Having):
        yield "dropped_filter", None
    elif isinstance(node, exp.And) and node.find_ancestor(exp.Where, exp.Having):
        yield from (("dropped_filter", side.copy()) for side in (node.left, node.right))
    elif isinstance(node, exp.Order | exp.Limit | exp.Distinct) and isinstance(node.parent, exp.Query):
        yield "dropped_clause", None
    elif type(node) in _BOUNDARIES:
        yield "off_by_one", _BOUNDARIES[type(node)](this=node.this.copy(), expression=node.expression.copy())
    elif isinstance(node, exp.Literal) and node.is_number:
        number = Decimal(node.name)
        if isinstance(node.parent, exp.Limit):
            yield "off_by_one", exp.Literal.number(number + 1)
        elif not isinstance(node.parent, exp.Ordered | exp.Group):
            yield from (("changed_number", exp.Literal.number(other)) for other in (number + 1, number * 2))
    elif isinstance(node, exp.Select) and any(item.find(exp.Sum, exp.Avg, exp.Count) for item in node.selects):
        yield from (("fan_out", joined) for joined in _with_a_child_joined(node, catalog))


def _with_a_child_joined(select: exp.Select, catalog: Catalog) -> Iterator[exp.Select]:
    sources = {
        source.alias_or_name: table
        for source in select.find_all(exp.Table)
        if source.parent_select is select and (table := catalog.table(source.name, source.db))
    }
    for alias, parent in sources.items():
        for link in catalog.links[parent]:
            child = link.tables[0]
            if child in sources.values():
                continue
            joined = select.copy()
            # The child may have columns of the same names.
            for column in joined.find_all(exp.Column):
                owner = next((name for name, table in sources.items() if table.column(column.name)), None)
                if owner and not column.table and column.parent_select is joined and child.column(column.name):
                    column.set("table", exp.to_identifier(owner))
            on = [
                exp.column(own.column.name, child.name).eq(exp.column(key.column.name, alias))
                for own, key in link.pairs
            ]
            yield joined.join(exp.table_(child.name, child.schema if child.needs_schema else None), on=exp.and_(*on))
