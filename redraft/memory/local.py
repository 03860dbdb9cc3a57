"""The command line's store: one SQLite file that only its owner can read."""

import logging
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from langgraph.store.sqlite import SqliteStore

from redraft.home import home, private_folder
from redraft.memory.settings import from_environment

FOLDER, FILE = "memory", "store.sqlite"
BUSY_SECONDS = 30

logger = logging.getLogger("redraft")


class LocalStore(SqliteStore):
    def __init__(self) -> None:
        path = private_folder(FOLDER) / FILE
        if not path.exists():
            _create(path)
        super().__init__(_connect(path))
        self.setup()

    def erase_deleted(self) -> bool:
        """Deleted rows are zeroed, but their old pages stay in the log until it is emptied."""
        with self.lock:
            busy, *_ = self.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy


def cli_options() -> dict[str, Any]:
    """The factory options that record a command's runs."""
    memory = from_environment()
    try:
        return {"store": LocalStore(), "remember": memory}
    except (OSError, sqlite3.Error) as error:
        logger.warning("note: running without memory, since the store in %s cannot be opened (%s).", home(), error)
        return {}


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, BUSY_SECONDS, check_same_thread=False, isolation_level=None)
    try:
        connection.executescript("PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _create(path: Path) -> None:
    """Made aside and linked into place, since the store's own setup survives neither a rival nor a kill."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        made = Path(folder, FILE)
        made.touch(0o600)
        with closing(_connect(made)) as connection:
            SqliteStore(connection).setup()
            connection.execute("PRAGMA journal_mode=WAL")
        try:
            os.link(made, path)
        except OSError:  # A rival came first, or this file system has no links.
            if not path.exists():
                made.rename(path)
