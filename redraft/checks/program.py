"""A command of the user's own as a check."""

import atexit
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.state.findings import Finding

PLACEHOLDER = "{}"
FEEDBACK_BYTES = 1000
MAX_OUTPUT_BYTES = 10_000_000
_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}


def command(arguments: str | Sequence[str | os.PathLike[str]], *, timeout: float = 60, suffix: str = ".txt") -> Check:
    """Exit 0 passes. Otherwise, what the command printed is the finding.

    The draft is its standard input, and also a file ending in `suffix`, whose path replaces `{}` in an argument.
    A string is split into arguments as a shell would split it, but no shell runs. The command is not sandboxed.
    """
    words = _split(arguments) if isinstance(arguments, str) else [os.fspath(word) for word in arguments]
    if not words or not (program := shutil.which(words[0])):
        raise InputError(f"The command {''.join(words[:1])!r} was not found. Give a program's name or its path.")
    if not timeout > 0:
        raise InputError(f"The command's timeout is {timeout}. Give a number of seconds above 0.")
    name, program = Path(words[0]).name, str(Path(program).absolute())

    def run(draft: str) -> Finding | None:
        with tempfile.TemporaryDirectory(prefix="redraft-") as folder, tempfile.TemporaryFile() as output:
            file = Path(folder, f"draft{suffix}")
            file.write_text(draft.removesuffix("\n") + "\n", "utf-8", "replace")
            with file.open("rb") as given:
                filled = [word.replace(PLACEHOLDER, str(file)) for word in words[1:]]
                code = _exit_code([program, *filled], given, output, timeout)
            # Without the folder's random name, the same fault reads the same on every lap.
            printed = _ends_of(output).replace(folder + os.sep, "").strip()
        return Finding(printed or f"{name} exited with {code} and printed nothing.", kind="command") if code else None

    return Check("command", run)


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"The command {line!r} cannot be split: {error}. Check its quotes.") from None
    if operators := _SHELL_OPERATORS.intersection(words):
        raise InputError(f"No shell runs the command, so {min(operators)} would not work. Wrap it in sh -c '...'.")
    return words


def _exit_code(arguments: list[str], given: IO[bytes], output: IO[bytes], timeout: float) -> int:
    process = subprocess.Popen(arguments, stdin=given, stdout=output, stderr=output, start_new_session=True)
    # A time budget or Ctrl-C abandons this thread, and the command must not outlive the program.
    atexit.register(end := partial(_end, process))
    deadline = time.monotonic() + timeout
    try:
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.05)
            if os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES:
                raise OverflowError(f"the command printed over {MAX_OUTPUT_BYTES:,} bytes.")
        raise TimeoutError(f"the command did not end in {timeout:g} s.")
    finally:
        end()
        atexit.unregister(end)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ends the command, and whatever it started."""
    with suppress(OSError, AttributeError):  # It has ended already, or the system has no process groups.
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _ends_of(output: IO[bytes]) -> str:
    """Linters put the first fault at the top, and test runners put their summary at the bottom."""
    output.seek(0)
    printed, half = output.read(), FEEDBACK_BYTES // 2
    if len(printed) > FEEDBACK_BYTES:
        printed = printed[:half] + b"\n...\n" + printed[-half:]
    return printed.decode(errors="replace")
