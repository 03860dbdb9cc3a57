"""CSV and TSV as spreadsheets export them: any delimiter, with title rows above the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from redraft.files.limits import MAX_FILE_BYTES, UnreadableError

_DELIMITERS = ",;\t|"
_HEADER_ROWS = 30


class Columns:
    """The names that a row may use, matched through case, spacing and punctuation."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = {self._fold(name): name for name in names}

    def __contains__(self, name: str) -> bool:
        return self._fold(name) in self._names

    def __str__(self) -> str:
        return ", ".join(self._names.values())

    def match(self, name: str) -> str:
        return self._names.get(self._fold(name), name.strip())

    @staticmethod
    def _fold(name: str) -> str:
        return re.sub(r"[\W_]+", "", name).casefold()


@dataclass(frozen=True)
class _Header:
    delimiter: str
    line: int
    names: list[str]


def read_table(text: str, known: Columns) -> Iterator[tuple[str, dict[str, str] | UnreadableError]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))  # A cell may hold a whole contract.
    if not text.strip():
        return
    header = _find_header(text, known)
    if repeated := [name for name, count in Counter(header.names).items() if count > 1 and name in known]:
        raise UnreadableError(f"has two columns named '{repeated[0]}'. Keep one.")
    # With one column there is nothing to separate, so a comma is part of the text.
    for line, cells in _records(text, header.delimiter if len(header.names) > 1 else "\0"):
        if line <= header.line:
            continue
        if cells is None:
            yield f"line {line}", UnreadableError("opens a quote that is never closed. Close or double it.")
        elif any(cell.strip() for cell in cells) and not _repeats(header, cells, known):
            yield f"line {line}", _name_cells(cells, header)


def _find_header(text: str, known: Columns) -> _Header:
    """The first of the top rows that names the most columns, under the delimiter that makes it so."""
    top = text[:100_000]
    candidates = [
        _Header(delimiter, line, [known.match(cell) for cell in cells])
        for delimiter in _DELIMITERS
        for line, cells in islice(_records(top, delimiter), _HEADER_ROWS)
        if cells and any(cell in known for cell in cells)
    ]
    if not candidates:
        raise UnreadableError(f"has no header row. Add one with names from: {known}.")
    return max(
        candidates,
        key=lambda header: (sum(name in known for name in header.names), -header.line, len(header.names)),
    )


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each record with its first line. An unclosed quote gives `None`, and spoils that line alone."""
    lines = io.StringIO(text).readlines()

    def reader(start: int, end: int, *, strict: bool) -> Any:
        rest = (lines[index] for index in range(start, end))
        return csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=strict)

    start = failed_at = 0
    while start < len(lines):
        # A quote that runs on into lines where an earlier one failed would fail too, so they are not read again.
        attempt = reader(start, start + 1 if start + 1 < failed_at else len(lines), strict=True)
        try:
            cells, used = next(attempt), attempt.line_num
        except csv.Error:
            failed_at = max(failed_at, start + attempt.line_num)
            balanced = lines[start].count('"') % 2 == 0
            cells, used = next(reader(start, start + 1, strict=False)) if balanced else None, 1
        yield start + 1, cells
        start += used


def _repeats(header: _Header, cells: list[str], known: Columns) -> bool:
    """Files joined end to end repeat their header."""
    return len(cells) == len(header.names) and all(
        len(cell) < 100 and known.match(cell) == name for cell, name in zip(cells, header.names, strict=True)
    )


def _name_cells(cells: list[str], header: _Header) -> dict[str, str] | UnreadableError:
    if any(cell.strip() for cell in cells[len(header.names) :]):
        return UnreadableError(f"has more cells than the header. Quote any cell that holds {header.delimiter!r}.")
    return {name: cell.strip() for name, cell in zip(header.names, cells, strict=False) if name and cell.strip()}
