"""Where the command starts, and where its errors become one line and an exit code."""

import atexit
import io
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from redraft.cli.app import app
from redraft.cli.terminal import BAD_INPUT, INTERRUPTED, OutputError, say
from redraft.errors import InputError

TERMINATED = 128 + signal.SIGTERM

# A setting's name, where a message starts with one: here it is an option.
_SETTING = re.compile(r"^(?:[a-z]+_[a-z]+|candidates)(?= is not valid)")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    with _interrupted_by_sigterm() as terminated:
        code = _run(sys.argv[1:] or ["--help"])
    if code == INTERRUPTED:
        # An ordinary exit would wait for the calls in flight. The exit handlers end commands and delete copies of data.
        try:
            atexit._run_exitfuncs()
        finally:
            os._exit(TERMINATED if terminated.is_set() else code)
    sys.exit(code)


@contextmanager
def _interrupted_by_sigterm() -> Iterator[threading.Event]:
    """A scheduler or a container ends a job with SIGTERM. It acts as Ctrl-C does, so that finished work is printed."""
    terminated = threading.Event()

    def interrupt(*_: object) -> None:
        if not terminated.is_set():
            terminated.set()
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():
        yield terminated
        return
    earlier = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield terminated
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _load_dotenv() -> None:
    from dotenv import find_dotenv, load_dotenv

    if path := find_dotenv(usecwd=True):
        from redraft.files import read_text

        load_dotenv(stream=io.StringIO(read_text(path, keep_markup=True)))


def _run(arguments: list[str]) -> int:
    try:
        _load_dotenv()
        return app(arguments, standalone_mode=False) or 0
    except (InputError, OutputError) as error:
        problem = _SETTING.sub(lambda name: "--" + name[0].replace("_", "-"), str(error))
    except typer.TyperException as error:
        problem = error.format_message()
    say(f"error: {' '.join(problem.split())}")
    return BAD_INPUT
