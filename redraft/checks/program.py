"""A command of the user's own as a check."""

import atexit
import os
import re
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

FEEDBACK_BYTES = 1000
MAX_OUTPUT_BYTES = 10_000_000
SUFFIXES = {
    **dict.fromkeys(("node", "eslint"), ".js"),
    **dict.fromkeys(("tsc", "deno"), ".ts"),
    **dict.fromkeys(("gcc", "cc", "clang"), ".c"),
    **dict.fromkeys(("g++", "clang++"), ".cpp"),
    "go": ".go",
    "javac": ".java",
}
"""Programs that refuse or misread a file that ends in `.txt`."""

_PLACEHOLDER = re.compile(r"\{\}((?:\.\w+)*)")
_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}
# Quoted text and escapes are passed over. The group is a backslash in a Windows path, or the two that start one.
_BACKSLASH = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|((?<!\S)\\\\(?=\w)|\\(?=[\w.]))|\\.""")


def command(
    arguments: str | Sequence[str | os.PathLike[str]], *, timeout: float = 60, suffix: str | None = None
) -> Check:
    """A check that runs a program on the draft. Exit 0 passes, and otherwise what it printed is the finding.

    The draft is the program's standard input. No shell runs, and the program is not sandboxed.

    Args:
        arguments: The program and its arguments, as a list or as a line to split. In an argument, `{}` stands for a
            file that holds the draft, and `{}.js` for one that ends in `.js`.
        timeout: Seconds after which the program is ended.
        suffix: The ending of the file that a plain `{}` stands for. By default `.txt`, or what a well-known program
            needs, such as `.js` for `node`.
    """
    words = _split(arguments) if isinstance(arguments, str) else [os.fspath(word) for word in arguments]
    if not words or not (program := shutil.which(words[0])):
        raise InputError(f"The command {''.join(words[:1])!r} was not found. Give a program's name or its path.")
    if not timeout > 0:
        raise InputError(f"The command's timeout is {timeout}. Give a number of seconds above 0.")
    name, program = Path(words[0]).name, str(Path(program).absolute())
    usual = SUFFIXES.get(Path(name).stem.lower(), ".txt") if suffix is None else suffix

    def run(draft: str) -> Finding | None:
        with tempfile.TemporaryDirectory(prefix="redraft-") as folder, tempfile.TemporaryFile() as output:

            def saved(ending: str) -> Path:
                file = Path(folder, f"draft{ending or usual}")
                file.write_text(draft.removesuffix("\n") + "\n", "utf-8", "replace")
                return file

            filled = [_PLACEHOLDER.sub(lambda match: str(saved(match[1])), word) for word in words[1:]]
            with saved("").open("rb") as given:
                code = _exit_code([program, *filled], given, output, timeout)
            # Without the folder's random name, the same fault reads the same in every iteration.
            printed = _ends_of(output).replace(folder + os.sep, "").strip()
        return Finding(printed or f"{name} exited with {code} and printed nothing.", kind="command") if code else None

    return Check("command", run)


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(_BACKSLASH.sub(lambda match: match[0] * (2 if match[1] else 1), line))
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
