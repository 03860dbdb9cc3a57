"""A table as a spreadsheet saved it → a CSV file with a header and nothing but data under it.

DuckDB would count a title, a blank line, a total or a footer as a row. Whatever is left out is told to the reader.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from redraft.errors import InputError
from redraft.files.limits import UnreadableError
from redraft.files.workbook import Sheet, cell_text
from redraft.graphs.sql.cells import is_day, readings
from redraft.graphs.sql.engines.csv_records import CsvFile, Record
from redraft.graphs.sql.engines.totals import TOTAL, Totals, number

_FIRST_ROWS = 200
_HEADER_ROWS = 30
_LONGEST_FOOTER = 10
_UNIT = re.compile(r"[(\[]?(?:[$€£¥₹%]|USD|EUR|GBP|kg|km|cm|mm|ms|pcs|°[CF])[)\]]?")
_SENTENCE = re.compile(r": |\d\d:\d\d|\D \d{1,4}[-/.]\d|\D (?:19|20)\d\d\b|(?:\S+ ){3}\S|^[#*©]")


@dataclass
class Tidied:
    point: str
    """The decimal separator, unless the numbers show otherwise."""
    point_is_a_guess: bool = False
    caveats: list[str] = field(default_factory=list)
    """They give lines and never values, since a model reads them."""
    maybe_totals: dict[int, int] = field(default_factory=dict)
    """The index of each such row, with its line."""


def tidy(source: Path, target: Path) -> Tidied:
    try:
        file = CsvFile(source)
        tidied = _write(file, target, Tidied(file.point, point_is_a_guess=file.delimiter != ","), "line")
    except UnreadableError as error:
        raise InputError(f"{source.name} {error}") from None
    if file.swallowing:
        tidied.caveats.append(f"A quoted cell holds what look like whole rows ({listed('line', file.swallowing)}).")
    return tidied


def tidy_sheet(sheet: Sheet, target: Path) -> Tidied:
    """Raises `UnreadableError` if the sheet is not one table."""
    rows = [[cell_text(cell) for cell in row] for row in sheet.rows]
    for (top, left), (bottom, _) in sheet.merged:
        for row in rows[top + 1 : bottom + 1] if top < len(rows) and left < len(rows[top]) else ():
            row[left] = rows[top][left]
    used = [place for place, column in enumerate(zip(*rows, strict=True)) if any(column)]
    return _write(enumerate(([row[place] for place in used] for row in rows), 1), target, Tidied("."), "row")


def listed(unit: str, numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" * (len(numbers) > 5)
    return f"{unit}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"


def _write(records: Iterable[Record], target: Path, tidied: Tidied, unit: str) -> Tidied:
    stripped = ((line, [cell.strip() for cell in cells]) for line, cells in records)
    top = list(islice(stripped, _FIRST_ROWS))
    place = _header_place(top, tidied.point)
    if titles := [line for line, row in top[:place] if _filled(row) > 1]:
        tidied.caveats.append(f"What stands above the header was left out ({listed(unit, titles)}).")
    body = _Body(top[place][1], [row for _, row in top[place + 1 :]], tidied.point, unit)
    with target.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(chain([body.header], body.rows(chain(top[place + 1 :], stripped))))
    likely, unlikely = body.totals.doubts()
    tidied.maybe_totals = dict(likely)
    for lines, text in (
        (body.totals.lines, "Totals that add up other rows were left out"),
        (body.footer, "A footer was left out"),
        (body.lone_cells, "Rows that fill only one cell count as rows, though they may be headings or notes"),
        ([line for _, line in unlikely], "A row equals the sum of the others, and was kept as data"),
    ):
        if lines:
            tidied.caveats.append(f"{text} ({listed(unit, lines)}).")
    return tidied


class _Body:
    """The rows under the header. The first of them show what each column holds."""

    def __init__(self, header: list[str], top: list[list[str]], point: str, unit: str) -> None:
        self.header, self._point, self._unit = header, point, unit
        width = len(header)
        full = [self._padded(row) for row in top if _filled(row) > 1 or width == 1]
        columns = [[row[place] for row in full if row[place]] for place in range(width)]
        self._numeric = [n for n, cells in enumerate(columns) if _mostly(self._is_number(cell) for cell in cells)]
        self._typed = [n for n, cells in enumerate(columns) if _mostly(_is_value(cell, point) for cell in cells[:20])]
        self._has_sentences = width > 1 and any(map(_SENTENCE.search, columns[0]))
        self.totals = Totals(self._numeric, point)
        self.footer: list[int] = []
        self.lone_cells: list[int] = []
        names = [header[place] for place in self._typed]
        if names and all(_is_value(name, point) for name in names) and not _are_periods(names):
            raise UnreadableError("has no header row. Name its columns in the first line.")

    def rows(self, records: Iterable[Record]) -> Iterator[list[str]]:
        held: list[Record] = []
        count, apart, last = 0, False, self.header
        for line, cells in records:
            if not any(cells) or cells == self.header:  # Files joined end to end repeat their header.
                apart = bool(count)
                continue
            last = row = self._padded(cells)
            if count and self.totals.leaves_out(line, row):
                apart = True
                continue
            held.append((line, cells))
            if count and len(held) <= _LONGEST_FOOTER and self._is_remark(row, apart):
                continue
            for record in held:
                yield self._checked(*record, starts_a_block=apart or not count, is_first=not count)
                count, apart = count + 1, False
            held.clear()
        self.footer = [line for line, _ in held]
        left_out = count > 1 and (apart or held)
        if last is not self.header and TOTAL.fullmatch(next(filter(None, last))) and not left_out:
            raise UnreadableError("ends in a row of totals, which would double every sum. Delete that row.")

    def _checked(self, line: int, cells: list[str], *, starts_a_block: bool, is_first: bool) -> list[str]:
        row, where = self._padded(cells), f"{self._unit} {line}"
        if any(cells[len(row) :]):
            raise UnreadableError(f"{where}: it has more cells than the header. Quote any that holds the delimiter.")
        if is_first and _gives_units(row):
            raise UnreadableError(f"{where}: it gives units, which belong in the header. Move them there.")
        names = starts_a_block and [row[n] for n in self._typed if row[n] and not re.search(r"\d|^.{,3}$", row[n])]
        if names and len(set(names)) == len(self._typed) > is_first and _filled(row) > 1:
            raise UnreadableError(f"{where}: it is a second header. Give each table one header, and its own file.")
        if len(row) > 2 and row.count("") == len(row) - 1:
            self.lone_cells.append(line)
        self.totals.add(line, row)
        return row

    def _is_remark(self, row: list[str], apart: bool) -> bool:
        """It is unlike the data. It is a footer if no data follows it."""
        if not apart and row.count("") * 2 < len(row) and len(row) > 2:
            return False
        if any(self._is_number(row[place]) for place in self._numeric):
            return False
        misfit = any(re.search(r"\S \S|\d", row[n]) and not _is_value(row[n], self._point) for n in self._typed)
        misfit |= any(is_day(row[place]) for place in self._numeric)
        sentence = len(row) > 1 and not self._has_sentences and bool(_SENTENCE.search(row[0])) and 0 not in self._typed
        is_sparse = _filled(row) * 2 <= len(row)
        if is_sparse or len(row) == 1:
            return misfit or sentence or (apart and is_sparse)
        return misfit and (apart or sentence or any(is_day(row[place]) for place in self._numeric))

    def _padded(self, cells: list[str]) -> list[str]:
        width = len(self.header)
        return cells if len(cells) == width else (cells + [""] * width)[:width]

    def _is_number(self, cell: str) -> bool:
        return number(cell, self._point) is not None


def _header_place(top: list[Record], point: str) -> int:
    """The first row that fills most cells, unless a fuller row of names stands between it and the first number."""
    rows = [row for _, row in top]
    widths = [max(place for place, cell in enumerate(row, 1) if cell) for row in rows if any(row)]
    width = max(sorted(set(widths), reverse=True), key=widths.count, default=0)
    places = [place for place, row in enumerate(rows) if any(row) and _may_be_header(row, width)]
    if not places:
        raise UnreadableError("has no header row. Name its columns in the first line.")
    values = {place: any(_is_value(cell, point) for cell in rows[place]) for place in places[:_HEADER_ROWS]}
    header = places[0]
    for place in places[1 : _HEADER_ROWS - 1] if any(values.values()) else ():
        after_a_gap = not any(rows[place - 1]) and len(rows[place]) > 1
        fuller = _filled(rows[place]) > _filled(rows[header])
        if not values[place] and (fuller or (after_a_gap and rows[header][0].endswith(":"))):
            header = place
        elif (
            values[place]
            and _filled(rows[header]) >= width - (not rows[header][0])
            and not rows[place][0].endswith(":")
        ):
            break
    return header


def _may_be_header(row: list[str], width: int) -> bool:
    """A title fills few cells. An index column may have no name."""
    return 2 * _filled(row) > width or (not row[0] and all(row[1:]))


def _are_periods(names: list[str]) -> bool:
    """Years, days or 1, 2, 3 may head the columns of a cross table."""
    years = all(re.fullmatch(r"(19|20)\d\d", name) for name in names)
    days = len(names) > 1 and all(is_day(name) or readings(name) for name in names)
    return (
        years or days or (len(names) > 1 and names in ([str(n + first) for n in range(len(names))] for first in (0, 1)))
    )


def _gives_units(row: list[str]) -> bool:
    """Such a row would be counted, and would turn its columns into text."""
    return (
        len(row) > 1 and row[0] in ("", "-") and any(map(_UNIT.fullmatch, row)) and not re.search(r"\d", "".join(row))
    )


def _is_value(cell: str, point: str) -> bool:
    return number(cell, point) is not None or is_day(cell) or bool(readings(cell))


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _mostly(flags: Iterable[bool]) -> bool:
    found = list(flags)
    return 2 * sum(found) > len(found)
