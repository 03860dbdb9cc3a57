"""Writes to the terminal. Model and user text stays text: no markup is read and no control code gets through."""

import re
import sys
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

VERIFIED, UNVERIFIED, BAD_INPUT, PROVIDER_FAILED, INTERRUPTED = 0, 1, 2, 3, 130

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class OutputError(Exception):
    """A result could not be written where it was asked for. A run that ends so can still be resumed."""


def inert(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str = "") -> None:
    """Progress and errors, on stderr. If that cannot be written, the work goes on."""
    with suppress(OSError):
        console().print(inert(text), style=style)


def put(text: str, *, verbatim: bool = False) -> None:
    """The result, on stdout. If that cannot be written, it goes to stderr, so that it is not lost."""
    try:
        if verbatim and not sys.stdout.isatty():
            sys.stdout.buffer.write(text.removesuffix("\n").encode(errors="backslashreplace") + b"\n")
        else:
            sys.stdout.write(inert(text).removesuffix("\n") + "\n")
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        say(text)
        with suppress(OSError):  # Or Python would try again, and complain, as it exits.
            sys.stdout.close()
        raise OutputError(f"Standard output cannot be written ({error.strerror}), so the result is above.") from None
