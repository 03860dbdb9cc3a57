"""A CSV file as a spreadsheet saved it → one with a header and nothing but data under it.

DuckDB would count a title, a blank line or a total as a row.
"""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TextIO

from redraft.errors import InputError
from redraft.files.encoding import decode
from redraft.files.limits import UnreadableError

_FIRST_LINES = 200
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.I)
_UNIT = re.compile(r"[(\[]?(?:[$€£¥₹%]|USD|EUR|GBP|kg|km|cm|mm|ms|pcs|°[CF])[)\]]?")


def tidy(source: Path, target: Path) -> str:
    """Write the tidy copy, and return the decimal separator of its numbers."""
    with _open(source) as text, target.open("w", encoding="utf-8", newline="") as out:
        first = list(islice(text, _FIRST_LINES))
        delimiter = max("\t;|,", key=lambda delimiter: _fit(first, delimiter))
        agreeing, width = _fit(first, delimiter)
        delimiter = delimiter if agreeing else ","
        text.seek(0)
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=delimiter != "\t")
        try:
            rows = (row for row in reader if "".join(row).strip() and not row[0].startswith(("```", "sep=")))
            header = next((row for row in rows if _may_be_header(row, width)), None)
            if header is None:
                raise InputError(f"{source.name} has no header row. Name its columns in the first line.")
            writer, row = csv.writer(out), header
            writer.writerow(name.strip() for name in header)
            for number, cells in enumerate(rows):
                row = [cell.strip() for cell in cells]
                if any(row[len(header) :]):
                    raise csv.Error("it has more cells than the header")
                if not number and _gives_units(row):
                    raise csv.Error("it gives units, which belong in the header")
                writer.writerow(row if len(row) == len(header) else (row + [""] * len(header))[: len(header)])
        except csv.Error as error:
            raise InputError(f"Cannot read {source.name} line {reader.line_num}: {error}. Mend it.") from None
    if row is not header and _TOTAL.fullmatch(next(filter(None, row)).strip()):
        raise InputError(f"{source.name} ends in a row of totals, which would double every sum. Delete that row.")
    top = "".join(first)
    return "," if delimiter == ";" and re.search(r"\d,\d", top) and not re.search(r"\d,\d{3}\.\d", top) else "."


def _gives_units(row: list[str]) -> bool:
    """Such a row would be counted, and would turn its columns into text."""
    return (
        len(row) > 1 and row[0] in ("", "-") and any(map(_UNIT.fullmatch, row)) and not re.search(r"\d", "".join(row))
    )


def _may_be_header(row: list[str], width: int) -> bool:
    """A title fills few cells. An index column may have no name."""
    return 2 * sum(map(bool, row)) > width or (not row[0] and all(row[1:]))


def _fit(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many of the lines split into the commonest number of cells, and that number."""
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if "".join(row).strip())
    except csv.Error:
        return 0, 1
    width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
    return (count if width > 1 else 0), width


def _open(source: Path) -> TextIO:
    """UTF-8 is streamed, so that a file of any size can be read."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        with source.open("rb") as raw:
            if b"\0" not in raw.peek(4)[:4]:
                while block := raw.read(2**20):
                    decoder.decode(block)
                decoder.decode(b"", final=True)
                return source.open(encoding="utf-8-sig", newline="")
    except UnicodeDecodeError:
        pass
    try:
        return io.StringIO(decode(source.read_bytes()))
    except UnreadableError as error:
        raise InputError(f"{source.name} {error}") from None
