"""A path or a SQLAlchemy URL → the engine that reads it."""

import os
from pathlib import Path

from redraft.errors import InputError
from redraft.graphs.sql.engines.base import Engine
from redraft.graphs.sql.engines.duckdb import DuckDB
from redraft.graphs.sql.engines.files import SUFFIXES, Files
from redraft.graphs.sql.engines.mysql import MySQL
from redraft.graphs.sql.engines.postgres import Postgres
from redraft.graphs.sql.engines.sqlite import SQLite

_SERVERS: dict[str, type[Postgres | MySQL]] = {
    "postgresql": Postgres,
    "postgres": Postgres,
    "mysql": MySQL,
    "mariadb": MySQL,
}


def open_engine(target: str | os.PathLike[str]) -> Engine:
    """No error repeats a URL, since it may hold a password."""
    text = os.fspath(target)
    if "://" not in text:
        return _open_path(text)

    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise InputError("The database URL does not parse. Write it as postgresql://user@host/name.") from None
    backend = url.get_backend_name()
    if backend in ("sqlite", "duckdb"):
        return _open_path((url.database or "").removeprefix("file:"))
    if backend not in _SERVERS:
        raise InputError(
            f"Read-only access and a timeout cannot be enforced on {backend}. "
            "Use SQLite, DuckDB, PostgreSQL, MySQL or MariaDB."
        )
    if "@" in f"{url.host}{url.database}{list(url.query)}":
        raise InputError("The database URL has an @ in its password. Write that one as %40.")
    return _SERVERS[backend](url)


def _open_path(text: str) -> Engine:
    if text in ("", ":memory:"):
        raise InputError("The database has no path. Give a file, a folder of CSV or Parquet files, or a URL.")
    path = Path(text).expanduser()
    try:
        if path.is_dir():
            return Files(path)
        with path.open("rb") as file:
            header = file.read(16)
    except (OSError, ValueError) as error:
        # A mistyped URL or connection string lands here too.
        shown = "the database" if "@" in text or "=" in text else text
        cause = getattr(error, "strerror", "not a path")
        raise InputError(f"Cannot open {shown}: {cause}. Give an existing file or folder, or a URL.") from None
    if header == b"SQLite format 3\0":
        return SQLite(path)
    if path.suffix.lower() in SUFFIXES:
        return Files(path)
    if header[8:12] == b"DUCK":
        return DuckDB(path)
    raise InputError(f"{path.name} is not a SQLite, DuckDB, CSV, Excel or Parquet file. Give one of those.")
