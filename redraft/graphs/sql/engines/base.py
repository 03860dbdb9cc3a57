"""What every engine offers: read-only statements with a row cap and a timeout, and how its SQL behaves."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from sqlglot import exp

from redraft.graphs.sql.catalog import Table

LONGEST_CELL = 1000
SERVER_CACHE_SECONDS = 300
_BATCH = 2000


class QueryError(Exception):
    """The engine refused a statement, or failed on it."""


class QueryTimeout(QueryError):
    """The engine stopped a statement at its timeout."""


class OutOfReach(QueryError):
    """The statement needs data that the engine shuts out. The message tells the user what to change."""


class Stream(NamedTuple):
    columns: list[str]
    rows: Iterable[Sequence[Any]]


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    rows: list[tuple[Any, ...]]
    capped: bool
    """The statement had more rows than were fetched."""


class Run(Protocol):
    def __call__(self, sql: str, *, limit: int, timeout: float) -> Rows: ...


class Engine(ABC):
    """It is safe for any text, with no parser in front. A fault of the database itself raises `InputError`."""

    dialect: str
    """SQLGlot's name for it."""
    title: str
    bare_columns = False
    """A grouped query may show a column that is neither grouped nor aggregated."""
    bare_columns_follow_extremes = False
    """Such a column comes from the row that holds a lone MIN or MAX."""
    takes_first_row = False
    """A subquery that stands for one value may give several rows, with no error."""
    coerces_text = False
    """Arithmetic takes any text for a number, with no error."""
    flexible_types = False
    """Any column may hold any type of value, and text never equals a number."""
    folds_names = False
    """A name without quotes is read in lower case, and must then match exactly."""
    like_ignores_case = False
    quoted_names_may_be_text = False
    """A double-quoted name that names nothing is a string."""
    numbers_values_columns = False
    """The columns of VALUES are `column1`, `column2`, and no alias can rename them."""
    truncates_division = False
    warnings: Sequence[str] = ()
    """What was left out when the database was last read."""

    @abstractmethod
    def read_tables(self) -> list[Table]: ...

    @abstractmethod
    def stamp(self) -> Hashable:
        """Changes when what was read from the database may be out of date."""

    @abstractmethod
    def _guarded(self) -> AbstractContextManager[Any]:
        """A new connection that can only read."""

    @abstractmethod
    def _execute(self, connection: Any, sql: str, limit: int, timeout: float) -> AbstractContextManager[Stream]:
        """Starts a statement, of whose rows at most `limit` will be read."""

    @contextmanager
    def session(self) -> Iterator[Run]:
        """A connection of its own, for one thread."""
        with self._guarded() as connection:
            yield partial(self._run, connection)

    @contextmanager
    def stream(self, sql: str, *, limit: int, timeout: float) -> Iterator[Stream]:
        """Up to `limit` rows with whole cells, fetched as they are read."""
        with self._guarded() as connection, self._execute(connection, sql, limit, timeout) as (columns, rows):
            yield Stream(columns, islice(rows, limit))

    def reads(self, path: Path) -> bool:
        """Whether this existing file is part of the database."""
        return False

    def planning(self, sql: str, tree: exp.Query) -> str:
        """A statement that fails where planning the query would, and reads no row."""
        return exp.select("*").from_(tree.subquery("_q")).limit(0).sql(self.dialect)

    def _run(self, connection: Any, sql: str, *, limit: int, timeout: float) -> Rows:
        with self._execute(connection, sql, limit + 1, timeout) as (columns, rows):
            taken = [
                tuple(cell[:LONGEST_CELL] if isinstance(cell, str | bytes) else cell for cell in row)
                for row in islice(rows, limit + 1)
            ]
        return Rows(columns, taken[:limit], capped=len(taken) > limit)


def batched_rows(fetchmany: Callable[[int], Sequence[Sequence[Any]]], limit: int) -> Iterator[Sequence[Any]]:
    size = min(limit, _BATCH)
    while True:
        yield from (rows := fetchmany(size))
        if len(rows) < size:
            return


def file_stamp(paths: Iterable[Path]) -> Hashable:
    stats = [path.stat() for path in paths if path.exists()]
    return tuple((stat.st_mtime_ns, stat.st_size) for stat in stats if stat.st_size)
