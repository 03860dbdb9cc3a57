"""SQLite: the file is opened read-only, and an authorizer allows nothing but reading."""

import re
import sqlite3
import time
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path

from sqlglot import exp

from redraft.errors import InputError
from redraft.graphs.sql.catalog import Column, ForeignKey, Table
from redraft.graphs.sql.engines.base import Engine, QueryError, QueryTimeout, Stream, file_stamp

_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
_WRITES = {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE}
_FILE_FAULTS = re.compile(r"SQLITE_(BUSY|LOCKED|IOERR|CORRUPT|CANTOPEN|NOTADB)")
_LONGEST_VALUE = 64 * 2**20
LOCK_WAIT_SECONDS = 5.0


class SQLite(Engine):
    dialect = "sqlite"
    title = "SQLite"
    bare_columns = True
    takes_first_row = True
    bare_columns_follow_extremes = True
    coerces_text = True
    flexible_types = True
    like_ignores_case = True
    numbers_values_columns = True
    quoted_names_may_be_text = True
    truncates_division = True

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()

    def stamp(self) -> Hashable:
        return file_stamp([self._path, Path(f"{self._path}-wal")])

    def planning(self, sql: str, tree: exp.Query) -> str:
        return f"EXPLAIN {sql}"

    @contextmanager
    def _guarded(self) -> Iterator[sqlite3.Connection]:
        with self._connect() as connection:
            connection.execute("PRAGMA query_only = ON")
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
            connection.set_authorizer(_authorize)
            yield connection

    @contextmanager
    def _execute(self, connection: sqlite3.Connection, sql: str, limit: int, timeout: float) -> Iterator[Stream]:
        deadline = time.monotonic() + timeout
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            with closing(connection.execute(sql)) as cursor:
                if cursor.description is None:
                    raise QueryError("the statement is not a query")
                yield Stream([column[0] for column in cursor.description], cursor)
        except (sqlite3.Error, UnicodeEncodeError) as error:
            if _is_the_files_fault(error):
                raise
            raise (QueryTimeout if time.monotonic() > deadline else QueryError)(str(error)) from None

    def read_tables(self) -> list[Table]:
        tables = []
        with self._connect() as connection:
            listed = "SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')"
            for name, kind, definition in connection.execute(listed).fetchall():
                if not name.startswith("sqlite_"):
                    with suppress(sqlite3.OperationalError):  # A broken view, or a missing extension.
                        tables.append(_read_table(connection, name, kind, definition))
        return tables

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            uri = f"{self._path.as_uri()}?mode=ro"
            with closing(sqlite3.connect(uri, LOCK_WAIT_SECONDS, uri=True, isolation_level=None)) as connection:
                connection.text_factory = lambda raw: raw.decode(errors="replace")
                yield connection
        except sqlite3.Error as error:
            cause = error if self._path.exists() else "the file is gone"
            step = "Try again when its writer has finished" if "locked" in str(error) else "Check the file"
            raise InputError(f"Cannot read {self._path.name}: {cause}. {step}.") from None


def _is_the_files_fault(error: Exception) -> bool:
    return bool(_FILE_FAULTS.match(getattr(error, "sqlite_errorname", "")))


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    allowed = (
        action in _READS
        or (action == sqlite3.SQLITE_FUNCTION and second not in ("load_extension", "fts3_tokenizer"))
        # Virtual tables (json_each, full-text search) ask for these two as they open, and write nothing.
        or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
        or (action == sqlite3.SQLITE_PRAGMA and first in ("data_version", "page_size"))
        # An R-tree prepares its writes as it opens. The read-only file would refuse to run one.
        or (action in _WRITES and (first or "").endswith(("_node", "_rowid", "_parent")))
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _read_table(connection: sqlite3.Connection, name: str, kind: str, definition: str) -> Table:
    def ask(sql: str, subject: str = name) -> list[tuple[str, ...]]:
        return connection.execute(sql, [subject]).fetchall()

    table = Table("main", name)
    columns_listed = ask("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1")
    table.columns = [Column(column, declared) for column, declared in columns_listed]
    table.primary_key = tuple(row[0] for row in ask("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"))
    for (index,) in ask('SELECT name FROM pragma_index_list(?) WHERE "unique" AND NOT partial'):
        key = tuple(row[0] for row in ask("SELECT name FROM pragma_index_info(?)", index))
        if all(key):
            table.unique_keys.append(key)
    references = ask('SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq')
    for (_, parent), group in groupby(references, key=lambda row: row[:2]):
        _, _, columns, targets = zip(*group, strict=True)
        table.foreign_keys.append(ForeignKey(columns, "main", parent, tuple(filter(None, targets))))
    if kind == "table":
        has_rowid = "ROWID" not in definition.upper().rpartition(")")[2] and not table.column("rowid")
        table.row_id = ("rowid",) if has_rowid else table.primary_key
    return table
