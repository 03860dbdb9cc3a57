"""PostgreSQL: each statement is a cursor in a read-only transaction, which is then rolled back."""

import math
import time
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from redraft.errors import InputError, import_extra
from redraft.graphs.sql.catalog import Column, ForeignKey, Table
from redraft.graphs.sql.engines.base import (
    SERVER_CACHE_SECONDS,
    Engine,
    OutOfReach,
    QueryError,
    QueryTimeout,
    Stream,
    batched_rows,
)

if TYPE_CHECKING:
    from sqlalchemy import URL

_ROW_SECURITY = (
    "The table has row-level security, and a superuser's queries run with a reader's rights, which would hide rows. "
    "Connect as a role that has only SELECT, with a policy or BYPASSRLS."
)

# A read-only transaction still lets a superuser read and write the server's files, and a query can undo
# SET ROLE with set_config(). Inside a SECURITY DEFINER function it cannot, so a superuser's queries run in
# this one, with the rights of a mere reader. It lasts for one transaction.
_AS_READER = """
CREATE FUNCTION pg_temp.as_reader(query text, cap int) RETURNS SETOF record SECURITY DEFINER AS $$
DECLARE result refcursor;
BEGIN
  OPEN result NO SCROLL FOR EXECUTE query;
  RETURN QUERY EXECUTE format('FETCH %s FROM %I', cap, result);
END $$ LANGUAGE plpgsql;
ALTER FUNCTION pg_temp.as_reader OWNER TO pg_read_all_data;
SET LOCAL row_security = off
"""
_POWERS = """
SELECT current_setting('is_superuser')::bool,
  NOT pg_is_in_recovery() AND to_regrole('pg_read_all_data') IS NOT NULL,
  EXISTS (
    SELECT FROM pg_roles r WHERE pg_has_role(session_user, r.oid, 'MEMBER') AND (r.rolreplication OR EXISTS (
      SELECT FROM pg_proc p WHERE has_function_privilege(r.oid, p.oid, 'EXECUTE') AND p.proacl IS NOT NULL
        AND p.proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export'))))
"""
_COLUMNS = """
SELECT c.oid, n.nspname, c.relname, obj_description(c.oid, 'pg_class'), NOT pg_table_is_visible(c.oid),
  c.relkind IN ('r', 'p', 'm') AND has_table_privilege(c.oid, 'SELECT'), a.attnum, a.attname,
  CASE t.typtype WHEN 'e' THEN 'enum' ELSE format_type(a.atttypid, a.atttypmod) END,
  col_description(c.oid, a.attnum),
  ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
  AND NOT c.relispartition AND a.attnum > 0 AND NOT a.attisdropped
  AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
ORDER BY 2, 3, a.attnum
"""
_KEYS = """
SELECT conrelid, contype, conkey, confrelid, confkey FROM pg_constraint WHERE contype IN ('p', 'u', 'f')
ORDER BY conname
"""


class Postgres(Engine):
    dialect = "postgres"
    title = "PostgreSQL"
    folds_names = True
    truncates_division = True

    def __init__(self, url: "URL") -> None:
        self._psycopg = import_extra("psycopg", "postgres")
        given = {**url.translate_connect_args(username="user", database="dbname"), **url.query}
        self._settings = {"connect_timeout": 10, "application_name": "redraft", **given, "client_encoding": "utf8"}

    def stamp(self) -> Hashable:
        return time.monotonic() // SERVER_CACHE_SECONDS

    @contextmanager
    def _guarded(self) -> Iterator[tuple[Any, bool]]:
        with closing(self._connect()) as connection:
            _keep_what_python_cannot_hold(connection)
            yield connection, _needs_demoting(connection)

    def read_tables(self) -> list[Table]:
        with self._guarded() as (connection, _):
            columns, keys = connection.execute(_COLUMNS).fetchall(), connection.execute(_KEYS).fetchall()
        tables: dict[int, Table] = {}
        names: dict[tuple[int, int], str] = {}
        for oid, schema, name, comment, hidden, stored, number, column, kind, note, labels in columns:
            new = Table(schema, name, comment or "", hidden, ("tableoid", "ctid") if stored else ())
            tables.setdefault(oid, new).columns.append(Column(column, kind, note or "", tuple(labels)))
            names[oid, number] = column
        for oid, kind, numbers, parent, parent_numbers in keys:
            key = tuple(names.get((oid, number), "") for number in numbers)
            targets = tuple(names.get((parent, number), "") for number in parent_numbers or ())
            if not all(key + targets):
                continue
            if kind == "p":
                tables[oid].primary_key = key
            elif kind == "u":
                tables[oid].unique_keys.append(key)
            else:
                tables[oid].foreign_keys.append(ForeignKey(key, tables[parent].schema, tables[parent].name, targets))
        return list(tables.values())

    def _connect(self) -> Any:
        try:
            return self._psycopg.connect(**self._settings, prepare_threshold=None)
        except (self._psycopg.Error, TypeError) as error:
            cause = str(error).splitlines()[0]
            if password := self._settings.get("password"):
                cause = cause.replace(str(password), "***")
        # Raised out here so that the driver's error, which holds the connection's settings, is not chained.
        raise InputError(f"Cannot connect to PostgreSQL: {cause}. Check the URL and the server.")

    @contextmanager
    def _execute(self, guarded: tuple[Any, bool], sql: str, limit: int, timeout: float) -> Iterator[Stream]:
        connection, superuser = guarded
        try:
            connection.execute(f"SET LOCAL statement_timeout = {math.ceil(timeout * 1000)}")
            connection.execute("SET LOCAL cursor_tuple_fraction = 1; SET LOCAL jit = off")
            if superuser:
                connection.execute(f"SET TRANSACTION READ WRITE; {_AS_READER}")
            connection.execute("SET TRANSACTION READ ONLY")
            with connection.cursor("result") as cursor:
                if superuser:
                    columns = self._execute_as_reader(cursor, sql, limit)
                else:
                    columns = [column.name for column in cursor.execute(sql).description or ()]
                yield Stream(columns, batched_rows(cursor.fetchmany, limit))
        except self._psycopg.errors.QueryCanceled as error:
            raise QueryTimeout(str(error)) from None
        except self._psycopg.Error as error:
            if connection.broken:
                raise InputError("The connection to PostgreSQL was lost. Check the server.") from None
            if superuser and error.diag.source_function == "check_enable_rls":
                raise OutOfReach(_ROW_SECURITY) from None
            said = [error.diag.message_primary or str(error), error.diag.message_hint]
            raise QueryError(". ".join(filter(None, said))) from None
        finally:
            if not connection.broken:
                connection.rollback()

    def _execute_as_reader(self, cursor: Any, sql: str, limit: int) -> list[str]:
        """Returns the names of the columns."""
        connection = cursor.connection
        # The function's caller must declare the result's types. Preparing tells them, and runs nothing.
        prepared = connection.pgconn.prepare(b"", sql.encode())
        if prepared.status != self._psycopg.pq.ExecStatus.COMMAND_OK:
            raise self._psycopg.errors.error_from_result(prepared)
        shape = connection.pgconn.describe_prepared(b"")
        if not shape.nfields:
            raise QueryError("the statement is not a query")
        oids = [shape.ftype(index) for index in range(shape.nfields)]
        types = connection.execute("SELECT format_type(unnest(%s::oid[]), -1)", [oids]).fetchall()
        declared = ", ".join(f"c{index} {name}" for index, (name,) in enumerate(types))
        cursor.execute(f"SELECT * FROM pg_temp.as_reader(%s, %s) AS ({declared})", [sql, limit])
        return [shape.fname(index).decode() for index in range(shape.nfields)]


def _keep_what_python_cannot_hold(connection: Any) -> None:
    """An interval's months and a date such as `infinity` arrive as the server's own text."""
    from psycopg import DataError
    from psycopg.types import datetime, string

    def or_text(loader: Any) -> Any:
        def load(self: Any, data: Any) -> Any:
            with suppress(DataError):
                return loader.load(self, data)
            return bytes(data).decode()

        return type(loader.__name__, (loader,), {"load": load})

    connection.adapters.register_loader("interval", string.TextLoader)
    connection.adapters.register_loader("date", or_text(datetime.DateLoader))
    connection.adapters.register_loader("timestamp", or_text(datetime.TimestampLoader))
    connection.adapters.register_loader("timestamptz", or_text(datetime.TimestamptzLoader))


def _needs_demoting(connection: Any) -> bool:
    """Whether the role is a superuser. One whose powers cannot be taken away is refused."""
    superuser, can_demote, reaches_files = connection.execute(_POWERS).fetchone()
    connection.rollback()
    if reaches_files and not (superuser and can_demote):
        raise InputError(
            "This PostgreSQL role can reach the server's files, even when read-only. "
            "Connect as a role that has only SELECT."
        )
    return bool(superuser)
