"""A query's whole result, in a form that can be compared with another's."""

import math
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

from sqlglot import exp

from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError, Rows

MOST_ROWS = 100_000
MOST_ARRANGEMENTS = 5_000
DIGITS = 12

Row = tuple[Hashable, ...]


def fetch(database: Database, sql: str, limit: int = MOST_ROWS) -> Rows:
    with database.engine.session() as run:
        result = run(sql, limit=limit, timeout=database.timeout)
    return Rows(result.columns, [tuple(map(_comparable, row)) for row in result.rows], result.capped)


def _comparable(cell: Any) -> Hashable:
    """The same sum in another order differs in its last digits."""
    if isinstance(cell, float | Decimal):
        if not math.isfinite(cell):
            return str(float(cell))
        return int(cell) if cell == int(cell) else float(f"{float(cell):.{DIGITS}g}")
    return repr(cell) if isinstance(cell, list | dict | tuple | memoryview) else cell


def order_fixed_at(database: Database, tree: exp.Query, expected: Rows) -> list[int]:
    """The places that no row may cross. Rows that tie are found by breaking ties one way, and then the other."""
    while isinstance(tree, exp.Subquery) and not tree.args.get("order"):
        tree = tree.this
    if not tree.args.get("order"):
        return []
    dialect, size = database.engine.dialect, len(expected.rows)

    def with_ties(direction: str) -> list[Row]:
        keys = [f"{column} {direction}" for column in range(1, len(expected.columns) + 1)]
        return fetch(database, tree.order_by(*keys, dialect=dialect).sql(dialect)).rows

    try:
        rising, falling = with_ties("ASC NULLS FIRST"), with_ties("DESC NULLS LAST")
    except QueryError:  # Some types cannot be sorted.
        return list(range(1, size))
    places, unmatched = [], dict[Row, int]()
    for place, pair in enumerate(zip(rising[: size - 1], falling, strict=False), 1):
        for row, sign in zip(pair, (1, -1), strict=True):
            if balance := unmatched.pop(row, 0) + sign:
                unmatched[row] = balance
        if not unmatched:
            places.append(place)
    return places
