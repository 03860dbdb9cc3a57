"""A sample of the stored text values, to look up the words of a question in."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass

from sqlglot import exp

from redraft.graphs.sql.catalog import Catalog, Field, Table
from redraft.graphs.sql.engines.base import Engine, QueryError
from redraft.graphs.sql.words import COMMON, singular, tokens

_ROWS_PER_TABLE = 5000
_ROWS_IN_ALL = 200_000
_LONGEST_VALUE = 80
_LONGEST_PHRASE = 8
_SECRET = re.compile(r"passw|pwd|secret|token|api_?key|credential", re.I)


@dataclass(frozen=True)
class Value:
    field: Field
    text: str


def phrase(text: str) -> tuple[str, ...]:
    return tuple(map(singular, tokens(text)))


def is_secret(name: str) -> bool:
    return bool(_SECRET.search(name))


def table_node(table: Table) -> exp.Table:
    """With its schema, so that no CTE can hide it."""
    return exp.table_(table.name, db=table.schema, quoted=True)


class Values:
    def __init__(self, engine: Engine, catalog: Catalog, *, timeout: float) -> None:
        """Read the first rows of each table, for as long as one query may take."""
        self._by_phrase: dict[tuple[str, ...], list[Value]] = defaultdict(list)
        limit = max(100, min(_ROWS_PER_TABLE, _ROWS_IN_ALL // len(catalog.tables)))
        deadline = time.monotonic() + timeout
        with engine.session() as run:
            # Views go last: one may be slow to give even its first rows.
            for table in sorted(catalog.tables, key=lambda table: not table.row_id):
                columns = [c for c in table.columns if c.is_text and not is_secret(c.name)]
                if not columns or time.monotonic() > deadline:
                    continue
                names = (exp.column(column.name, quoted=True) for column in columns)
                sql = exp.select(*names).from_(table_node(table)).limit(limit).sql(engine.dialect)
                try:
                    rows = run(sql, limit=limit, timeout=timeout / 5).rows
                except QueryError:
                    continue
                for column, cells in zip(columns, zip(*rows, strict=True), strict=False):
                    field = Field(table, column)
                    for cell in dict.fromkeys(cell for cell in cells if isinstance(cell, str)):
                        if len(cell) <= _LONGEST_VALUE:
                            self._by_phrase[phrase(cell)].append(Value(field, cell))

    def like(self, text: str) -> list[Value]:
        """The values that are this text, but for case, punctuation and plurals."""
        return self._by_phrase.get(phrase(text), [])

    def named_in(self, question: str) -> list[Value]:
        """The values that the question spells out. "South America" does not also name "America"."""
        asked, found, reach = phrase(question), [], 0
        for start in range(len(asked)):
            for end in range(min(len(asked), start + _LONGEST_PHRASE), max(start, reach), -1):
                if named := [v for v in self._by_phrase.get(asked[start:end], ()) if _stands_out(v, question)]:
                    found += named
                    reach = end
                    break
        return list(dict.fromkeys(found))


def _stands_out(value: Value, question: str) -> bool:
    """Codes such as `ARE` and `IN` are also words, so they count only when the question has their capitals."""
    parts = tokens(value.text)
    if all(part.isdigit() for part in parts):
        return len(value.text) >= 4
    if all(part in COMMON for part in parts) or (len(value.text) <= 3 and not value.text.islower()):
        exact = re.search(rf"(?<=.)(?<!\w){re.escape(value.text)}(?!\w)", question)
        return bool(exact) and not value.text.islower()
    return len(value.text) > 1
