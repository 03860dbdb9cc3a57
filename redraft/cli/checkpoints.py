"""Keeps a run on disk until it ends, so that `redraft resume` can finish it.

Each run has one SQLite file: LangGraph's checkpoints, and a ticket that says how to build the graph again.
"""

import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver

from redraft.cli.terminal import say
from redraft.errors import InputError
from redraft.home import home, private_folder

FORMAT = 1
FOLDER = "checkpoints"
THREAD: RunnableConfig = {"configurable": {"thread_id": "cli", "checkpoint_ns": ""}}


class Checkpoint:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._database = sqlite3.connect(path or ":memory:", check_same_thread=False)
        self.saver = SqliteSaver(self._database)

    @classmethod
    def create(cls, ticket: dict[str, Any]) -> "Checkpoint":
        try:
            path = private_folder(FOLDER) / f"{uuid.uuid4()}.sqlite"
            path.touch(0o600)
            checkpoint = cls(path)
            with checkpoint._database as database:
                database.execute("CREATE TABLE ticket (ticket TEXT, run_id TEXT)")
                database.execute("INSERT INTO ticket VALUES (?, '')", [json.dumps({"format": FORMAT, **ticket})])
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

    def name(self, run_id: str) -> None:
        if self._path:
            with self.saver.cursor() as cursor:
                cursor.execute("UPDATE ticket SET run_id = ?", [run_id])

    def discard(self) -> None:
        self._database.close()
        if self._path:
            self._path.unlink(missing_ok=True)


def _ticket_in(path: Path) -> tuple[str, str]:
    try:
        with closing(sqlite3.connect(path)) as database:
            return database.execute("SELECT ticket, run_id FROM ticket").fetchone() or ("", "")
    except sqlite3.Error:  # Killed before its ticket was written.
        return "", ""
