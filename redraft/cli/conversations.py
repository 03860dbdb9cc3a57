"""`--thread`: a conversation that outlives its command.

Its file holds one checkpoint, from the end of the last turn. A turn runs on a copy, so a failed one leaves no trace.
"""

import re
import sqlite3
import time
from contextlib import AbstractContextManager, closing

from langgraph.checkpoint.sqlite import SqliteSaver

from redraft.cli.checkpoints import THREAD, Checkpoint
from redraft.cli.locks import alone_with
from redraft.cli.terminal import say
from redraft.errors import InputError
from redraft.graphs.launch import Row
from redraft.home import home, private_folder
from redraft.memory.settings import DAY

FOLDER = "threads"


class Conversation:
    def __init__(self, graph: str, name: str) -> None:
        if not re.fullmatch(r"\w[\w .-]{0,59}", name):
            raise InputError(f"The thread's name {name!r} is not valid. Use up to 60 letters, digits, _ and -.")
        self._name = name
        try:
            self._path = private_folder(FOLDER) / f"{graph}.{name}.sqlite"
            self._path.touch(0o600)
        except OSError as error:
            raise InputError(f"No thread can be kept in {home()} ({error.strerror}). Set REDRAFT_HOME.") from None

    def held(self) -> AbstractContextManager[None]:
        return alone_with(self._path, f"The thread {self._name} is in use by another command. Wait for its answer.")

    def continued(self, run: SqliteSaver, inputs: Row) -> Row:
        """Starts the `run` where the last turn ended, and returns its inputs with the task as the next turn."""
        if "task" not in inputs:
            raise InputError("The task is empty. Give the next message of the thread.")
        try:
            with closing(sqlite3.connect(self._path)) as database:
                known = _copy_latest(SqliteSaver(database), run)
        except sqlite3.Error as error:
            raise InputError(f"{self._path} cannot be read ({error}). Delete it, or name another thread.") from None
        say(f"{'continuing' if known else 'starting'} the thread {self._name}", "dim")
        rest = {name: value for name, value in inputs.items() if name != "task"}
        return rest | {"messages": [*inputs.get("messages", ()), {"role": "user", "content": inputs["task"]}]}

    def keep(self, run: Checkpoint) -> None:
        if run.saver.failed:
            say(f"note: this turn could not be added to the thread {self._name}.", "yellow")
            return
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                latest = _copy_latest(run.saver, SqliteSaver(database))
                database.execute("DELETE FROM checkpoints WHERE checkpoint_id != ?", [latest])
        except sqlite3.Error as error:
            say(f"note: this turn could not be added to the thread {self._name} ({error}).", "yellow")


def forget_conversations(graph: str | None, *, name: str | None = None, older_than_days: float | None = None) -> int:
    """Deletes those that match, and counts them. A thread is as old as its last turn."""
    forgotten = 0
    for path in (home() / FOLDER).glob("*.sqlite"):
        its_graph, _, its_name = path.stem.partition(".")
        old = older_than_days is None or time.time() - path.stat().st_mtime > older_than_days * DAY
        if old and graph in (None, its_graph) and name in (None, its_name):
            path.unlink()
            forgotten += 1
    return forgotten


def _copy_latest(source: SqliteSaver, target: SqliteSaver) -> str | None:
    if not (latest := source.get_tuple(THREAD)):
        return None
    target.put(THREAD, latest.checkpoint, latest.metadata, {})
    return latest.checkpoint["id"]
