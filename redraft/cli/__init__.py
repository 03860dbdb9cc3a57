"""The `redraft` command."""

import logging
import sys

import typer

from redraft.cli.app import app
from redraft.cli.terminal import BAD_INPUT, say
from redraft.errors import InputError


def main() -> None:
    from dotenv import find_dotenv, load_dotenv

    load_dotenv(find_dotenv(usecwd=True))
    logging.getLogger("redraft").addHandler(logging.StreamHandler())
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], standalone_mode=False))
    except InputError as error:
        say(f"error: {' '.join(str(error).split())}")
    except typer.TyperException as error:
        say(f"error: {error.format_message()}")
    sys.exit(BAD_INPUT)
