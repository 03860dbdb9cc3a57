"""One database, with its limits and what has been read from it."""

import math
import os
import threading
from collections.abc import Hashable
from dataclasses import dataclass

from redraft.errors import InputError
from redraft.graphs.sql.catalog import Catalog
from redraft.graphs.sql.engines import open_engine
from redraft.graphs.sql.profile import Profile
from redraft.graphs.sql.query import Query
from redraft.graphs.sql.schema_slice import SchemaIndex
from redraft.graphs.sql.values import Values


@dataclass(frozen=True)
class Snapshot:
    catalog: Catalog
    values: Values
    index: SchemaIndex
    profile: Profile


class Database:
    """Safe to share between threads. It is not opened until it is used."""

    def __init__(
        self,
        target: str | os.PathLike[str],
        *,
        timeout: float = 5.0,
        max_rows: int = 1000,
        row_values: bool = True,
    ) -> None:
        if not 0 < timeout < math.inf or max_rows < 1:
            raise InputError("The query timeout and the row cap must be above zero. Raise them.")
        self.engine = open_engine(target)
        self.timeout = timeout
        self.max_rows = max_rows
        self.row_values = row_values
        """Whether stored values may appear in anything that a model reads."""
        self._lock = threading.Lock()
        self._cached: tuple[Hashable, Snapshot] | None = None

    def query(self, sql: str) -> Query:
        """Raises `Refused` unless the text is one query that only reads."""
        return Query(sql, self.engine, self.snapshot().catalog)

    def snapshot(self) -> Snapshot:
        """The schema and sampled values, read again only when the database has changed."""
        with self._lock:
            stamp = self.engine.stamp()
            if self._cached is None or self._cached[0] != stamp:
                catalog = Catalog(self.engine.read_tables())
                if not catalog.tables:
                    raise InputError("The database has no table that can be read. Check its path or grants.")
                values = Values(self.engine, catalog, timeout=self.timeout)
                index, profile = SchemaIndex(catalog, self.engine.dialect), Profile(self.engine, timeout=self.timeout)
                self._cached = stamp, Snapshot(catalog, values, index, profile)
            return self._cached[1]
