"""A query is right if it gives the gold query's result."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise, product
from typing import Any

from redraft.errors import InputError
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError
from redraft.graphs.sql.query import Refused, parse
from redraft.graphs.sql.results import MOST_ARRANGEMENTS, MOST_ROWS, Row, fetch, order_fixed_at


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
    spans = list(pairwise([0, *order_fixed_at(database, tree, expected), len(expected.rows)]))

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
