"""What the commands that read stored runs have in common."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from redraft.cli.terminal import say
from redraft.errors import InputError

if TYPE_CHECKING:
    from redraft.memory.journal import Journal

RunId = Annotated[str, Argument(help="The id that the run printed, or its start.")]
GraphName = Annotated[str | None, Option("--graph", metavar="NAME", help="Only this graph's runs.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Url = Annotated[str | None, Option("--url", metavar="URL", help="A server to ask, with the key in REDRAFT_API_KEY.")]


@contextmanager
def opened(url: str | None, *, erasing: bool = False) -> Iterator["Journal"]:
    """The server's journal, or this machine's."""
    import sqlite3

    from redraft.config.file import read_config
    from redraft.config.setup import memory_settings
    from redraft.home import home
    from redraft.memory.journal import Journal

    memory = memory_settings(read_config().settings.get("remember", {}))
    if url is not None:
        from redraft.memory.remote import RemoteStore

        yield Journal(RemoteStore(url, os.environ.get("REDRAFT_API_KEY", "").strip()), memory)
        return

    from redraft.memory.local import LocalStore

    try:
        store = LocalStore()
        yield Journal(store, memory)
        if erasing and not store.erase_deleted():
            say("note: another process is using the store, so its log keeps the text until that one ends.", "yellow")
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"The store in {home()} cannot be used ({error}). Mend it, or set REDRAFT_HOME.") from None


def table(rows: Sequence[Sequence[str]]) -> str:
    """In columns, with each cell on one line."""
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
