"""Rows under a header, from CSV, TSV or a workbook. Title rows may stand above the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count
from typing import Any

from redraft.files.limits import MAX_FILE_BYTES, UnreadableError
from redraft.files.workbook import cell_text, read_sheets

_Rows = Iterator[tuple[str, dict[str, str] | UnreadableError]]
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


def sniff_delimiter(sample: str) -> str:
    """The delimiter of these lines of CSV. A single column has none, and gets a comma."""
    from clevercsv import Detector

    # Prose in a quoted cell has more commas and semicolons than the table around it.
    dialect = Detector().detect(re.sub(r'"[^"]*"', "cell", sample), delimiters=list(_DELIMITERS))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def read_table(text: str, known: Columns) -> _Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))  # A cell may hold a whole contract.
    if not text.strip():
        return
    top = text[:100_000].split("\n")[:_HEADER_ROWS]
    if (index := _find_header([re.split(f"[{_DELIMITERS}]", line) for line in top], known)) is None:
        raise _no_header(known)
    delimiter = sniff_delimiter(top[index])
    # With one column there is nothing to separate, so a comma is part of the text.
    records = _records(text, delimiter if delimiter in top[index] else "\0")
    yield from _name_rows(((f"line {line}", cells) for line, cells in records if line > index), known)


def read_workbook(data: bytes, known: Columns) -> _Rows:
    """The rows of every sheet that has a header. Other sheets hold notes or lists of choices."""
    found = False
    for sheet in read_sheets(data):
        rows = [[cell_text(cell) for cell in row] for row in sheet.rows]
        if (index := _find_header(rows[:_HEADER_ROWS], known)) is None:
            continue
        found = True
        for (top, left), (bottom, _) in sheet.merged:
            if index < top < len(rows) and left < len(rows[top]):
                for row in rows[top : bottom + 1]:
                    row[left] = rows[top][left]
        places = (f"sheet '{sheet.name}' row {number}" for number in count(index + 1))
        yield from _name_rows(zip(places, rows[index:], strict=False), known)
    if not found:
        raise _no_header(known)


def _find_header(top: list[list[str]], known: Columns) -> int | None:
    """The first of the rows that name the most columns."""
    named = [len({known.match(cell) for cell in row if cell in known}) for row in top]
    return named.index(max(named)) if any(named) else None


def _no_header(known: Columns) -> UnreadableError:
    return UnreadableError(f"has no header row. Add one with names from: {known}.")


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


def _name_rows(records: Iterator[tuple[str, list[str] | None]], known: Columns) -> _Rows:
    """The first record is the header."""
    names = [known.match(cell) for cell in next(records, ("", None))[1] or []]
    if not any(name in known for name in names):
        raise _no_header(known)
    if repeated := [name for name, times in Counter(names).items() if times > 1 and name in known]:
        raise UnreadableError(f"has two columns named '{repeated[0]}'. Keep one.")
    for place, cells in records:
        if cells is None:
            yield place, UnreadableError("opens a quote that is never closed. Close or double it.")
        elif any(cell.strip() for cell in cells[len(names) :]):
            yield place, UnreadableError("has more cells than the header. Quote any cell that holds the delimiter.")
        elif any(cell.strip() for cell in cells) and not _repeats(names, cells, known):
            yield place, {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name and cell.strip()}


def _repeats(names: list[str], cells: list[str], known: Columns) -> bool:
    """Files joined end to end repeat their header."""
    return len(cells) == len(names) and all(
        len(cell) < 100 and known.match(cell) == name for cell, name in zip(cells, names, strict=True)
    )
