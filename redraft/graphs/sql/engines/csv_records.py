"""The records of a CSV file of any size, each with the line that it starts on."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from redraft.files.encoding import encoding_of
from redraft.files.limits import MAX_FILE_BYTES, MEGABYTE, UnreadableError
from redraft.files.table import sniff_delimiter

_FIRST_LINES = 200

Record = tuple[int, list[str]]


class CsvFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._encoding = encoding_of(_telling_bytes(path))
        top = list(islice(self._lines(), _FIRST_LINES))
        sample = "".join(line for line in top if not line.startswith(("```", "sep=")))
        self.delimiter = _declared(top) or sniff_delimiter(sample)
        commas = re.search(r"\d,\d", sample) and not re.search(r"\d,\d{3}\.\d", sample)
        self.point = "," if self.delimiter == ";" and commas else "."
        """The decimal separator, unless the numbers show otherwise."""
        self.swallowing: list[int] = []
        """Records with a quoted cell that holds what look like whole rows."""

    def __iter__(self) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
        read: list[str] = []
        lines = (read.append(line) or line for line in self._lines())  # type: ignore[func-returns-value]
        start, spaces = 1, self.delimiter != "\t"
        try:
            for cells in csv.reader(lines, delimiter=self.delimiter, skipinitialspace=spaces):
                if len(read) > 1:  # A stray quote takes in the lines after it, and only a strict reader objects.
                    list(csv.reader(read, delimiter=self.delimiter, skipinitialspace=spaces, strict=True))
                    if len(cells) > 1 and all(line.count(self.delimiter) == len(cells) - 1 for line in read):
                        self.swallowing.append(start)
                if not read[0].startswith(("```", "sep=")):
                    yield start, cells
                start += len(read)
                read.clear()
        except csv.Error:
            raise UnreadableError(f"line {start} opens a quote that is never closed. Close or double it.") from None

    def _lines(self) -> Iterator[str]:
        try:
            with self._path.open(encoding=self._encoding, newline="") as text:
                for line in text:
                    if "\0" in line:
                        raise UnreadableError("is not text: it holds a NUL byte. Remove it, or save the file again.")
                    yield line.lstrip("\ufeff").removesuffix("\x1a")
        except UnicodeError:
            raise UnreadableError(f"is not all {self._encoding.upper()}. Save it as UTF-8.") from None


def _telling_bytes(path: Path) -> bytes:
    """The first block that is not plain ASCII, since only such a block can show the encoding."""
    with path.open("rb") as raw:
        first = block = raw.read(MEGABYTE) + raw.readline()
        while block and block.isascii() and b"\0" not in block:
            block = raw.read(MEGABYTE) + raw.readline()
    return block or first


def _declared(top: list[str]) -> str | None:
    """Excel's own first line, `sep=;`."""
    declared = re.fullmatch(r"sep=(.)\s*", top[0]) if top else None
    return declared[1] if declared else None
