"""A query is right if it gives the gold query's result."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import islice, pairwise, product
from typing import Any

from sqlglot import exp

from redraft.errors import InputError
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError, Rows
from redraft.graphs.sql.query import Refused, parse

MOST_ROWS = 100_000
MOST_ARRANGEMENTS = 5_000
DIGITS = 12

Row = tuple[Hashable, ...]


def same_result(database: Database, gold: Any) -> Callable[[str], bool]:
    """Columns may come in any order. Rows may too, except as far as the gold's ORDER BY fixes them."""
    if not isinstance(gold, str):
        raise InputError("The gold is not a query. Give SQL as text.")
    try:
        tree = parse(gold, database.engine.dialect)
        expected = fetch(database, gold)
    except (Refused, QueryError) as error:
        raise InputError(f"The gold query does not run: {str(error).replace('draft', 'gold')}") from None
    if expected.capped:
        raise InputError(f"The gold query returns over {MOST_ROWS:,} rows. Narrow the question.")
    spans = list(pairwise([0, *_order_fixed_at(database, tree, expected), len(expected.rows)]))

    def in_groups(rows: Sequence[Row]) -> list[Counter[Row]]:
        return [Counter(rows[start:end]) for start, end in spans]

    wanted = in_groups(expected.rows)

    def is_right(sql: str) -> bool:
        try:
            found = fetch(database, sql, len(expected.rows) + 1)
        except QueryError:
            return False
        if (len(found.rows), len(found.columns)) != (len(expected.rows), len(expected.columns)):
            return False
        return not found.rows or any(in_groups(rows) == wanted for rows in _arrangements(found.rows, expected.rows))

    return is_right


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


def _order_fixed_at(database: Database, tree: exp.Query, expected: Rows) -> list[int]:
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


def _arrangements(rows: list[Row], expected: list[Row]) -> Iterator[list[Row]]:
    """The rows, with their columns in each order that gives every column of the gold its own values."""
    columns = [Counter(column) for column in zip(*rows, strict=True)]
    choices = [
        # Its own place first, so that the likeliest order is never among those cut off.
        sorted((index for index, values in enumerate(columns) if values == wanted), key=lambda index: index != place)
        for place, wanted in enumerate(map(Counter, zip(*expected, strict=True)))
    ]
    for order in islice(product(*choices), MOST_ARRANGEMENTS):
        if len(set(order)) == len(order):
            yield [tuple(row[index] for index in order) for row in rows]
