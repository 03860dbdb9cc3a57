"""MySQL and MariaDB: a read-only transaction under the server's own timeout, for an account with no file access."""

import math
import re
import time
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from redraft.errors import InputError, import_extra
from redraft.graphs.sql.catalog import Column, ForeignKey, Table, enum_labels
from redraft.graphs.sql.engines.base import SERVER_CACHE_SECONDS, Engine, QueryError, QueryTimeout, Stream

if TYPE_CHECKING:
    from sqlalchemy import URL

_COLUMNS = """
SELECT c.table_schema, c.table_name, IF(t.table_type = 'VIEW', '', t.table_comment), column_name, data_type,
  column_type, column_comment
FROM information_schema.columns c JOIN information_schema.tables t
  ON t.table_schema = DATABASE() AND CAST(t.table_name AS BINARY) = CAST(c.table_name AS BINARY)
WHERE c.table_schema = DATABASE() AND privileges LIKE '%select%' ORDER BY c.table_name, ordinal_position
"""
_KEYS = """
SELECT table_name, constraint_name, referenced_table_schema, referenced_table_name, column_name, referenced_column_name
FROM information_schema.key_column_usage WHERE table_schema = DATABASE() ORDER BY 1, 2, 4, ordinal_position
"""
_QUERY = re.compile(r"(?:\s|\(|(?:--\s|#)[^\n]*\n|/\*.*?\*/)*+(?:select|with)\b", re.I | re.S)
# The server runs what these comments hold, and a hint can lift the timeout.
_LIVE_COMMENT = re.compile(r"/\*(?:M?!|\+)")
_REACHES_FILES = re.compile(r"GRANT .*\b(?:ALL PRIVILEGES|FILE)\b.* ON \*\.\* TO ")
_TEXT_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key", "charset")
_FLAG_OPTIONS = ("ssl_verify_cert", "ssl_verify_identity", "ssl_disabled")
_TIMED_OUT = (1969, 3024)
_CONNECTION_LOST = (1053, 1927, 2006, 2013)


class MySQL(Engine):
    dialect = "mysql"
    title = "MySQL or MariaDB"
    bare_columns = True
    coerces_text = True
    like_ignores_case = True

    def __init__(self, url: "URL") -> None:
        self._pymysql = import_extra("pymysql", "mysql")
        if not url.database:
            raise InputError("The URL names no database. Write it as mysql://user@host/name.")
        if not set(url.query) <= {*_TEXT_OPTIONS, *_FLAG_OPTIONS}:
            known = ", ".join([*_TEXT_OPTIONS, *_FLAG_OPTIONS])
            raise InputError(f"The MySQL URL has an option that is not supported. Use only: {known}.")
        self._settings = {
            **url.translate_connect_args(username="user"),
            **{name: url.query[name] for name in _TEXT_OPTIONS if name in url.query},
            **{name: str(url.query[name]).lower() in ("1", "true") for name in _FLAG_OPTIONS if name in url.query},
            "charset": "utf8mb4",
        }

    def stamp(self) -> Hashable:
        return time.monotonic() // SERVER_CACHE_SECONDS

    def planning(self, sql: str, tree: exp.Query) -> str:
        """Its subqueries may not repeat a column's name."""
        return tree.limit(0).sql(self.dialect)

    def read_tables(self) -> list[Table]:
        with self._guarded() as connection:
            columns, keys = _ask(connection, _COLUMNS), _ask(connection, _KEYS)
        tables: dict[str, Table] = {}
        for schema, name, comment, column, kind, full_kind, note in columns:
            labels = enum_labels(full_kind) if kind == "enum" else ()
            tables.setdefault(name, Table(schema, name, comment)).columns.append(Column(column, kind, note, labels))
        for (name, constraint, schema, parent), parts in groupby(keys, key=lambda row: row[:4]):
            key, targets = zip(*(row[4:] for row in parts), strict=True)
            if not (table := tables.get(name)) or not all(map(table.column, key)):
                continue
            if parent:
                table.foreign_keys.append(ForeignKey(key, schema, parent, targets))
            elif constraint == "PRIMARY":
                table.primary_key = table.row_id = key
            else:
                table.unique_keys.append(key)
        return list(tables.values())

    @contextmanager
    def _guarded(self) -> Iterator[Any]:
        with closing(self._connect()) as connection:
            if any(_REACHES_FILES.match(grant) for (grant,) in _ask(connection, "SHOW GRANTS")):
                raise InputError(
                    "This MySQL account can reach the server's files, even when read-only. "
                    "Connect as an account that has only SELECT."
                )
            _ask(connection, "SET SESSION TRANSACTION READ ONLY")
            yield connection

    def _connect(self) -> Any:
        try:
            return self._pymysql.connect(**self._settings, connect_timeout=10, autocommit=True)
        except (self._pymysql.Error, OSError, RuntimeError) as error:
            cause = str(error.args[-1])
            if password := self._settings.get("password"):
                cause = cause.replace(str(password), "***")
        # Raised out here so that the driver's error is not chained.
        raise InputError(f"Cannot connect to MySQL: {cause}. Check the URL and the server.")

    @contextmanager
    def _execute(self, connection: Any, sql: str, limit: int, timeout: float) -> Iterator[Stream]:
        # SET and KILL are no writes, so a read-only transaction would allow them.
        if not _QUERY.match(sql) or _LIVE_COMMENT.search(sql):
            raise QueryError("only one SELECT is allowed, with no hint or executable comment")
        milliseconds = math.ceil(timeout * 1000)
        limits = f"max_execution_time = {milliseconds}"
        if "MariaDB" in connection.get_server_info():
            # By default it ends a recursion after 1,000 rounds, with only a warning.
            limits = f"max_statement_time = {milliseconds / 1000}, max_recursive_iterations = {2**32 - 1}"
        cursor = connection.cursor(self._pymysql.cursors.SSCursor)
        try:
            _ask(connection, f"SET SESSION {limits}, sql_select_limit = {limit}")
            cursor.execute(sql)
            if cursor.description is None:
                raise QueryError("the statement is not a query")
            yield Stream([column[0] for column in cursor.description], cursor)
        except self._pymysql.Error as error:
            if error.args[0] in _CONNECTION_LOST or not connection.open:
                raise InputError("The connection to MySQL was lost. Check the server.") from None
            raise (QueryTimeout if error.args[0] in _TIMED_OUT else QueryError)(str(error.args[-1])) from None
        finally:
            with suppress(self._pymysql.Error):  # Closing reads the rows that are left, which may time out.
                cursor.close()


def _ask(connection: Any, sql: str) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return list(cursor.fetchall())
