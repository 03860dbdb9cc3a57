"""What every engine offers: a read-only session with a row cap and a timeout."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from redraft.graphs.sql.catalog import Table

LONGEST_CELL = 1000


class QueryError(Exception):
    """The engine refused a statement, or failed on it."""


class QueryTimeout(QueryError):
    """The engine stopped a statement at its timeout."""


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: list[tuple[Any, ...]]
    capped: bool
    """The statement had more rows than were fetched."""

    @classmethod
    def take(cls, columns: Iterable[str], rows: Iterable[Sequence[Any]], limit: int) -> "Rows":
        taken = [
            tuple(cell[:LONGEST_CELL] if isinstance(cell, str | bytes) else cell for cell in row)
            for row in islice(rows, limit + 1)
        ]
        return cls(list(columns), taken[:limit], capped=len(taken) > limit)


class Run(Protocol):
    def __call__(self, sql: str, *, limit: int, timeout: float) -> Rows: ...


class Engine(Protocol):
    dialect: str
    """SQLGlot's name for it."""
    title: str

    def session(self) -> AbstractContextManager[Run]:
        """A connection of its own, for one thread. It is safe for any text, with no parser in front."""

    def read_tables(self) -> list[Table]: ...

    def stamp(self) -> Hashable:
        """Changes when what was read from the database may be out of date."""


def file_stamp(paths: Iterable[Path]) -> Hashable:
    stats = [path.stat() for path in paths if path.exists()]
    return tuple((stat.st_mtime_ns, stat.st_size) for stat in stats if stat.st_size)
