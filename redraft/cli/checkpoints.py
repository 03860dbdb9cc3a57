"""Keeps a run on disk until it ends, so that `redraft resume` can finish it.

Each run has one SQLite file: LangGraph's checkpoints, and a ticket that says how to build the graph again.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from redraft.cli.locks import alone_with
from redraft.cli.terminal import say
from redraft.errors import InputError
from redraft.home import home, private_folder

FORMAT = 2
FOLDER = "checkpoints"
THREAD: RunnableConfig = {"configurable": {"thread_id": "cli", "checkpoint_ns": ""}}


class _Saver(SqliteSaver):
    """A full disk costs a run its checkpoints, and nothing else."""

    failed = False

    def put(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> RunnableConfig:
        with self.forgiving():
            return config if self.failed else super().put(config, *args, **kwargs)
        return config

    def put_writes(self, *args: Any, **kwargs: Any) -> None:
        if not self.failed:
            with self.forgiving():
                super().put_writes(*args, **kwargs)

    @contextmanager
    def forgiving(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if not self.failed:
                self.failed = True
                say(f"note: this run's progress can no longer be saved in {home()} ({error}).", "yellow")


class Checkpoint:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._database = sqlite3.connect(path or ":memory:", check_same_thread=False)
        self.saver = _Saver(self._database)

    @classmethod
    def create(cls, ticket: dict[str, Any]) -> "Checkpoint":
        try:
            path = private_folder(FOLDER) / f"{uuid.uuid4()}.sqlite"
            path.touch(0o600)
            checkpoint = cls(path)
            with checkpoint._database as database:
                database.execute("CREATE TABLE ticket (ticket TEXT, run_id TEXT)")
                database.execute("INSERT INTO ticket VALUES (?, '')", [json.dumps({"format": FORMAT, **ticket})])
            checkpoint.saver.setup()
        except (OSError, sqlite3.Error) as error:
            say(f"note: this run cannot be resumed, since {home()} is not writable ({error}).", "yellow")
            return cls(None)
        return checkpoint

    @classmethod
    def find(cls, run_id: str) -> tuple["Checkpoint", dict[str, Any]]:
        tickets = {path: _ticket_in(path) for path in (home() / FOLDER).glob("*.sqlite")}
        found = [path for path, (_, known) in tickets.items() if known and run_id and known.startswith(run_id)]
        if len(found) != 1:
            unfinished = ", ".join(known for _, known in tickets.values() if known) or "none"
            raise InputError(f"No one unfinished run has the id {run_id}. Unfinished runs: {unfinished}.")
        ticket = json.loads(tickets[found[0]][0])
        if ticket["format"] > FORMAT:
            raise InputError("A newer Redraft stored this run. Upgrade to resume it.")
        return cls(found[0]), ticket

    @contextmanager
    def held(self) -> Iterator[None]:
        with alone_with(self._path, "That run is going on in another process. Wait for it, or end it first."):
            if self._path and not self._path.exists():
                raise InputError("That run has just finished in another process. `redraft show` replays it.")
            yield

    def name(self, run_id: str) -> None:
        if self._path:
            with self.saver.forgiving(), self.saver.cursor() as cursor:
                cursor.execute("UPDATE ticket SET run_id = ?", [run_id])

    def discard(self) -> None:
        self._database.close()
        if self._path:
            for ending in ("", "-wal", "-shm"):  # On a full disk, SQLite leaves its log behind.
                with suppress(OSError):
                    Path(f"{self._path}{ending}").unlink()


def _ticket_in(path: Path) -> tuple[str, str]:
    try:
        with closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT ticket, run_id FROM ticket").fetchone() or ("", "")
    except sqlite3.Error:  # Killed before its ticket was written.
        return "", ""
