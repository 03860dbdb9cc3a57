"""DuckDB: the file is attached read-only, then every other file is shut out and the settings are locked."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlglot import exp

from redraft.errors import InputError, import_extra
from redraft.graphs.sql.catalog import Column, ForeignKey, Table, enum_labels
from redraft.graphs.sql.engines.base import (
    Engine,
    OutOfReach,
    QueryError,
    QueryTimeout,
    Stream,
    batched_rows,
    file_stamp,
)

_COLUMNS = """
SELECT schema_name, table_name, t.comment, t.stored, column_name, data_type, c.comment
FROM duckdb_columns() c JOIN (
  SELECT database_name, schema_name, table_name, comment, true AS stored FROM duckdb_tables() UNION ALL
  SELECT database_name, schema_name, view_name, comment, false FROM duckdb_views() WHERE NOT internal
) t USING (database_name, schema_name, table_name)
WHERE database_name = current_database() ORDER BY 1, 2, column_index
"""
_KEYS = """
SELECT schema_name, table_name, constraint_type, constraint_column_names, referenced_table,
  referenced_column_names
FROM duckdb_constraints() WHERE database_name = current_database()
"""
# Python's timedelta has no months, and the driver needs another package for time zones.
_FETCHED_AS_TEXT = ("INTERVAL", "TIMESTAMP WITH TIME ZONE")
_SHUT_OUT = (
    "The query uses a view that reads a file outside the DuckDB database, and other files are shut out. "
    "Give the folder of those files as the database, or store the view as a table."
)


class DuckDB(Engine):
    dialect = "duckdb"
    title = "DuckDB"

    def __init__(self, path: Path) -> None:
        self._duckdb = import_extra("duckdb", "duckdb")
        self._path = path.resolve()

    def stamp(self) -> Hashable:
        return file_stamp([self._path, Path(f"{self._path}.wal")])

    def read_tables(self) -> list[Table]:
        tables: dict[tuple[str, str], Table] = {}
        with self._guarded() as connection:
            for schema, name, comment, stored, column, kind, note in connection.execute(_COLUMNS).fetchall():
                new = Table(schema, name, comment or "", schema != "main", ("rowid",) if stored else ())
                table = tables.setdefault((schema, name), new)
                labels = enum_labels(kind) if "ENUM(" in kind else ()
                table.columns.append(Column(column, "ENUM" if labels else kind, note or "", labels))
                if column.lower() == "rowid":
                    table.row_id = ()
            for schema, name, kind, columns, parent, targets in connection.execute(_KEYS).fetchall():
                table = tables[schema, name]
                if kind == "PRIMARY KEY":
                    table.primary_key = tuple(columns)
                elif kind == "UNIQUE":
                    table.unique_keys.append(tuple(columns))
                elif kind == "FOREIGN KEY":
                    table.foreign_keys.append(ForeignKey(tuple(columns), schema, parent, tuple(targets)))
        return list(tables.values())

    @contextmanager
    def _guarded(self) -> Iterator[Any]:
        # An instance for each session: nothing that one statement changes outlives it, nor does the file lock.
        with TemporaryDirectory(prefix="redraft-") as spill, closing(self._instance(spill)) as connection:
            try:
                self._attach(connection)
            except self._duckdb.Error as error:
                cause = str(error).splitlines()[0]
                raise InputError(f"Cannot read {self._path.name}: {cause}. Close any writer.") from None
            connection.execute("SET enable_progress_bar = false")
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            yield connection

    def _attach(self, connection: Any) -> None:
        """Under the file's own name, which its views may use, unless that name is taken."""
        path = exp.Literal.string(self._path).sql("duckdb")
        connection.execute(f"ATTACH {path} AS attached (TYPE duckdb, READ_ONLY); USE attached")
        names = connection.execute("SELECT database_name, schema_name FROM duckdb_schemas()").fetchall()
        if self._path.stem.lower() not in {name.lower() for pair in names for name in pair}:
            own = exp.to_identifier(self._path.stem, quoted=True).sql("duckdb")
            connection.execute(
                f"USE memory; DETACH attached; ATTACH {path} AS {own} (TYPE duckdb, READ_ONLY); USE {own}"
            )

    def _instance(self, spill: str) -> Any:
        settings = {
            "temp_directory": spill,
            "memory_limit": "1GB",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
        }
        return self._duckdb.connect(":memory:", config=settings)

    @contextmanager
    def _execute(self, connection: Any, sql: str, limit: int, timeout: float) -> Iterator[Stream]:
        try:
            with _interrupting(connection, timeout):
                statements = connection.extract_statements(sql)
                if [statement.type for statement in statements] != [self._duckdb.StatementType.SELECT]:
                    raise QueryError("only one SELECT is allowed (a PIVOT must list its values with IN)")
                shape = connection.sql(statements[0])
                columns, as_text = shape.columns, [str(kind) in _FETCHED_AS_TEXT for kind in shape.types]
                if any(as_text):
                    cells = ", ".join(f"#{place}{'::TEXT' * cast}" for place, cast in enumerate(as_text, 1))
                    cursor = connection.execute(f"SELECT {cells} FROM query(?)", [sql])
                else:
                    cursor = connection.execute(statements[0])
                yield Stream(columns, batched_rows(cursor.fetchmany, limit))
        except self._duckdb.PermissionException:
            raise OutOfReach(_SHUT_OUT) from None
        except self._duckdb.Error as error:
            cause = str(error).partition("\n\nLINE")[0]
            raise (QueryTimeout if "INTERRUPT" in cause else QueryError)(cause) from None


@contextmanager
def _interrupting(connection: Any, timeout: float) -> Iterator[None]:
    """Again and again, because an interrupt that comes before the statement starts is lost."""
    done = threading.Event()

    def watch() -> None:
        wait = timeout
        while not done.wait(wait):
            connection.interrupt()
            wait = 0.05

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
