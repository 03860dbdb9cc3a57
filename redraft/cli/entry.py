"""Where the command starts, and where its errors become one line and an exit code."""

import atexit
import os
import re
import sys

import typer

from redraft.cli.app import app
from redraft.cli.terminal import BAD_INPUT, INTERRUPTED, say
from redraft.errors import InputError

# A setting's name, where a message starts with one: here it is an option.
_SETTING = re.compile(r"^(?:[a-z]+_[a-z]+|candidates)(?= is not valid)")


def main() -> None:
    from dotenv import find_dotenv, load_dotenv

    load_dotenv(find_dotenv(usecwd=True))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    code = _run(sys.argv[1:] or ["--help"])
    if code == INTERRUPTED:
        # An ordinary exit would wait for the calls in flight. The exit handlers end commands and delete copies of data.
        try:
            atexit._run_exitfuncs()
        finally:
            os._exit(code)
    sys.exit(code)


def _run(arguments: list[str]) -> int:
    try:
        return app(arguments, standalone_mode=False) or 0
    except InputError as error:
        problem = _SETTING.sub(lambda name: "--" + name[0].replace("_", "-"), str(error))
    except typer.TyperException as error:
        problem = error.format_message()
    say(f"error: {' '.join(problem.split())}")
    return BAD_INPUT
