"""What the columns hold, which the schema alone does not say. Each table is read when first needed, and cached."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlglot import exp

from redraft.graphs.sql.catalog import Column, Field, Table
from redraft.graphs.sql.cells import is_day, number_in, readings
from redraft.graphs.sql.engines.base import Engine, QueryError, Run
from redraft.graphs.sql.values import is_secret, table_node

_SAMPLE = 2000
_MOST_VALUES = 12
_LONGEST_VALUE = 40
_TEXTS_READ = 100

Span = tuple[str, str]
"""The first and the last value of a column of dates."""


@dataclass(frozen=True)
class ColumnProfile:
    field: Field
    whole: bool
    """The sample held every row of the table."""
    null_share: float = 0
    values: tuple[str, ...] = ()
    """Those of an enum, or of a column that repeats a few."""
    as_text: str = ""
    """What the column holds as text, in which it does not sort: `numbers` or `dates`."""
    example: str = ""
    is_dated: bool = False


class Profile:
    def __init__(self, engine: Engine, *, timeout: float) -> None:
        self._engine = engine
        self._timeout = timeout
        self._tables: dict[Table, list[ColumnProfile]] = {}
        self._spans: dict[Field, Span | None] = {}

    def read(self, tables: Sequence[Table]) -> dict[ColumnProfile, Span | None]:
        """As much as can be learnt in the time of one query. A span always comes from every row, or is left out."""
        deadline = time.monotonic() + self._timeout
        if unread := [table for table in tables if table not in self._tables]:
            with self._engine.session() as run:
                for table in sorted(unread, key=lambda table: not table.row_id):  # A view may be slow.
                    if time.monotonic() < deadline:
                        self.columns(table, run)
                for column in (column for table in unread for column in self._tables.get(table, ())):
                    if column.is_dated and (left := deadline - time.monotonic()) > 0.01:
                        with suppress(QueryError):
                            self.span(column.field, run, left / 2)
        return {column: self._spans.get(column.field) for table in tables for column in self._tables.get(table, ())}

    def columns(self, table: Table, run: Run) -> list[ColumnProfile]:
        if table not in self._tables:
            columns = [column for column in table.columns if not _is_opaque(column)]
            select = exp.select(*(exp.column(column.name, quoted=True) for column in columns))
            sql = select.from_(table_node(table)).limit(_SAMPLE + 1).sql(self._engine.dialect)
            found: list[ColumnProfile] = []
            with suppress(QueryError):
                sample = run(sql, limit=_SAMPLE, timeout=self._timeout / 5)
                for place, column in enumerate(columns):
                    cells = [row[place] for row in sample.rows]
                    found.append(_profile(Field(table, column), cells, whole=not sample.capped))
            self._tables[table] = found
        return self._tables[table]

    def span(self, field: Field, run: Run, timeout: float) -> Span | None:
        """None unless the column holds dates."""
        if not any(column.field == field and column.is_dated for column in self.columns(field.table, run)):
            return None
        if field not in self._spans:
            column = exp.column(field.column.name, quoted=True)
            value = exp.func("NULLIF", column, "''") if field.column.is_text else column
            select = exp.select(exp.Min(this=value), exp.Max(this=value.copy())).from_(table_node(field.table))
            first, last = map(str, run(select.sql(self._engine.dialect), limit=1, timeout=timeout).rows[0])
            self._spans[field] = (first, last) if is_day(first) and is_day(last) else None
        return self._spans[field]


def _is_opaque(column: Column) -> bool:
    return is_secret(column.name) or any(kind in column.type.lower() for kind in ("blob", "bytea", "binary", "json"))


def _profile(field: Field, cells: Sequence[Any], *, whole: bool) -> ColumnProfile:
    present = [cell for cell in cells if cell is not None]
    counts = Counter(cell for cell in present if isinstance(cell, str))
    texts = [text for text in counts if text.strip()][:_TEXTS_READ]
    is_dated = (bool(present) and isinstance(present[0], date)) or (bool(texts) and all(map(is_day, texts)))
    as_text = ""
    if texts and not is_dated:
        if 2 * sum(bool(readings(text)) for text in texts) > len(texts):
            as_text = "dates"
        elif 2 * sum(number_in(text) is not None for text in texts) > len(texts):
            as_text = "numbers"
    few = len(counts) <= _MOST_VALUES and (counts.total() > len(counts) or field.column.name in _keys(field.table))
    short = all(len(text) <= _LONGEST_VALUE for text in counts)
    values = field.column.labels[: 3 * _MOST_VALUES] or (
        tuple(sorted(counts)) if few and short and not is_dated else ()
    )
    whole = len(values) == len(field.column.labels) if field.column.labels else whole
    null_share = (len(cells) - len(present)) / (len(cells) or 1)
    example = texts[0][:_LONGEST_VALUE] if texts else ""
    return ColumnProfile(field, whole, null_share, values, as_text, example, is_dated)


def _keys(table: Table) -> set[str]:
    """A lookup table's codes are worth showing, though none repeats."""
    return {key[0] for key in (table.primary_key, *table.unique_keys) if len(key) == 1}
