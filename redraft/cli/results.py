"""`--results`: a report a line, appended as each row ends, so that a second run pays only for the rest.

A line is tied to its row by a digest of what was asked, and not by the row's number. So an edited row is run again, and
a row that has only moved is not.
"""

import hashlib
import json
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from redraft.cli.locks import alone_with
from redraft.cli.terminal import OutputError
from redraft.errors import InputError
from redraft.graphs.launch import Row
from redraft.state.findings import Criterion

KEPT_KEYS = ("digest", "provider_error")
"""What a line holds besides the report and its `row`."""


def digest(value: Any) -> str:
    """Of JSON values, criteria and checks. A check counts by its name, which is the same in every process."""

    def plain(other: Any) -> Any:
        if isinstance(other, Criterion):
            return [other.text, other.required, other.weight]
        return getattr(other, "name", None) or getattr(other, "__name__", None) or _without_address(other)

    return hashlib.sha256(json.dumps(value, sort_keys=True, default=plain).encode()).hexdigest()[:16]


def _without_address(value: Any) -> str:
    return re.sub(r" at 0x\w+", "", repr(value))


class Results:
    """Only the lines' places are held in memory."""

    def __init__(self, path: Path, file: IO[bytes], digests: Mapping[int, str]) -> None:
        self._path, self._file, self._digests = path, file, digests
        self._lock = threading.Lock()
        self._latest: dict[int, tuple[str, str | None]] = {}
        """The digest and the error of each row's last line."""
        self.finished: dict[int, int] = {}
        """Where the line of each finished row starts."""
        self.changed = 0
        """How many rows have a line that answers something else."""
        self._match()

    @classmethod
    @contextmanager
    def opened(cls, path: Path, digests: Mapping[int, str]) -> Iterator["Results"]:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} cannot be read again. Give --results an ordinary file.")
        with (
            alone_with(path.resolve(), f"Another batch is writing to {path}. Wait for it, or name another file."),
            path.open("a+b", buffering=0) as file,
        ):
            yield cls(path, file, digests)

    def report(self, number: int) -> Any:
        with self._path.open("rb") as file:
            file.seek(self.finished[number])
            return json.loads(file.readline()) | {"row": number}

    def append(self, number: int, report: Mapping[str, Any]) -> None:
        """One write, with no buffer: once it returns, no kill can lose the line."""
        if (
            report["error"]
            and not report["iterations"]
            and self._latest.get(number) == (self._digests[number], report["error"])
        ):
            return  # The same refusal as last time.
        line = memoryview((json.dumps({**report, "row": number, "digest": self._digests[number]}) + "\n").encode())
        with self._lock:
            end = self._file.seek(0, 2)
            try:
                while line:
                    line = line[self._file.write(line) :]
            except OSError as error:
                self._file.truncate(end)
                raise OutputError(f"{self._path} cannot be written ({error.strerror}).") from None

    def _match(self) -> None:
        last: dict[int, int] = {}
        answers: dict[str, dict[str, int]] = defaultdict(dict)  # By digest, then by run: rows may be identical.
        runs: dict[int, str] = {}
        for start, line in self._lines():
            number = line["row"]
            asked = line.get("digest") or self._digests.get(number, "")
            last[number], self._latest[number] = start, (asked, line.get("error"))
            if line.get("status") == "verified" or not (line["stop_reason"] == "error" or line.get("provider_error")):
                runs[start] = line.get("run_id", "")
                answers[asked][runs[start]] = start
        for number, asked in self._digests.items():
            if last.get(number) in runs and self._latest[number][0] == asked:
                self.finished[number] = last[number]
                answers[asked].pop(runs[last[number]], None)
        for number, asked in self._digests.items():
            if number not in self.finished and answers[asked]:
                self.finished[number] = answers[asked].popitem()[1]
                self.append(number, self.report(number))
            elif number not in self.finished and last.get(number) in runs:
                self.changed += 1

    def _lines(self) -> Iterator[tuple[int, Row]]:
        """Each report, with its place. A last line that a kill cut short is removed."""
        start = 0
        with self._path.open("rb") as file:
            for count, text in enumerate(file, 1):
                try:
                    line = json.loads(text)
                except ValueError:
                    if not text.endswith(b"\n") and (start or b'{"status"'.startswith(text[:9])):
                        self._file.truncate(start)
                        return
                    line = None
                if isinstance(line, dict) and isinstance(line.get("row"), int) and "stop_reason" in line:
                    yield start, line
                elif text.strip():
                    raise InputError(f"{self._path} line {count} is not a row's report. Give --results another file.")
                if not text.endswith(b"\n"):
                    self._file.write(b"\n")
                start += len(text)
