"""Rows that add up other rows. Read as data, they would double every sum."""

import math
import re
from collections import deque
from dataclasses import dataclass, field

_WORDS = (
    r"(?:sub-?|grand |sous-)?total[est]?|totaal|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|summ?a|razem|celkem"
    r"|yhteensä|toplam|итого|всего|[合小总總][計计]|[합소]계"
)
TOTAL = re.compile(rf"(?:{_WORDS}):?", re.I)
_MENTIONS_TOTAL = re.compile(rf"\b(?:{_WORDS})\b", re.I)
_ENDS_IN_TOTAL = re.compile(rf"\b(?:{_WORDS}):?$", re.I)
_NUMBER = re.compile(r"[-−(]?[$€£¥₹]? ?[-−(]?\d(?:[\d.,'’\s]*\d)?\s?[$€£¥₹)]?-?")
_MOST_DOUBTS = 5000

Place = tuple[int, int]
"""A row's index in the table, and its line in the file."""


def number(cell: str, point: str) -> float | None:
    """Near enough to add up. The table gets its types later, from whole columns."""
    if cell.isdecimal():
        return float(cell)
    if not _NUMBER.fullmatch(cell):
        return None
    digits = re.sub(r"[^\d.,]", "", cell)
    parts = re.split("[.,]", digits)
    has_fraction = len(parts) > 1 and (len(parts[-1]) != 3 or digits[-4] == point)
    size = float(f"{''.join(parts[:-1])}.{parts[-1]}" if has_fraction else "".join(parts))
    return -size if re.search("[-−(]", cell) else size


def _equal(a: float, b: float) -> bool:
    return a != 0 and math.isclose(a, b, rel_tol=1e-11, abs_tol=0.0101 if abs(a) > 1 else 0)


@dataclass
class _Sums:
    """The running sums of one column."""

    total: float = 0
    count: int = 0
    first: list[float] = field(default_factory=list)
    largest: tuple[float, Place] = (0, (0, 0))
    last: tuple[float, Place] = (0, (0, 0))
    starts: deque[tuple[float, int]] = field(default_factory=lambda: deque(maxlen=50))
    """The total and the count at each row of totals that was left out."""
    run: tuple[float, int] = (0, 0)
    subtotals: list[Place] = field(default_factory=list)
    """Rows that were kept, each equal to the sum of those since the one before."""

    def add(self, value: float, place: Place) -> None:
        self.total += value
        self.count += 1
        self.last = value, place
        if abs(value) > abs(self.largest[0]):
            self.largest = self.last
        if self.count < 4:
            self.first.append(value)
        if self.run[1] > (not self.subtotals) and _equal(value, self.run[0]):
            self.subtotals.append(place)
            self.run = 0, 0
        else:
            self.run = self.run[0] + value, self.run[1] + 1

    def adds_up_to(self, value: float, fewest: int) -> bool:
        starts = ((0.0, 0), *self.starts)
        return any(self.count - count >= fewest and _equal(value, self.total - total) for total, count in starts)

    def suspects(self) -> list[Place]:
        """Subtotals that divide the whole column among them, or one row that is half of its sum."""
        if self.count < 3:
            return []
        if len(self.subtotals) > 1 and self.total - self.run[0] > 10 * len(self.subtotals):
            if not self.run[1]:
                return self.subtotals
            if self.run[1] == 1 and _equal(3 * self.last[0], self.total):
                return [*self.subtotals, self.last[1]]
        at_an_end = self.largest[0] in (self.first[0], self.last[0])
        return [self.largest[1]] if at_an_end and _equal(2 * self.largest[0], self.total) else []

    @property
    def may_be_chance(self) -> bool:
        """Small numbers, and 10, 20, 30, add up by chance."""
        steps = self.count == 3 and self.first[1] - self.first[0] == self.first[2] - self.first[1]
        return steps or abs(self.largest[0]) < 10


class Totals:
    """Reads a table row by row. A row is left out only if it adds up, and is labelled as a total or not at all."""

    def __init__(self, numeric: list[int], point: str) -> None:
        self._columns = {place: _Sums() for place in numeric}
        self._point = point
        self._labelled: list[Place] = []
        self._rows = 0
        self.lines: list[int] = []
        """Those of the rows that were left out."""

    def leaves_out(self, line: int, row: list[str]) -> bool:
        worded = _MENTIONS_TOTAL.search(" ".join(row))
        if not worded and (row[0] or any(cell and number(cell, self._point) is None for cell in row)):
            return False
        # A group of one row has a subtotal too, but a firm called Total may follow a row of the same amount.
        fewest = 1 if worded and (self.lines or any(map(_ENDS_IN_TOTAL.search, row))) else 2
        fits = [sums.adds_up_to(value, fewest) for sums, value in self._numbers(row)]
        # Beside its sums, a row of totals may hold an average.
        if not any(fits) or (not worded and 2 * sum(fits) < len(fits)):
            return False
        self.lines.append(line)
        for sums in self._columns.values():
            sums.starts.append((sums.total, sums.count))
        return True

    def add(self, line: int, row: list[str]) -> None:
        place = self._rows, line
        self._rows += 1
        for sums, value in self._numbers(row):
            sums.add(value, place)
        if len(self._labelled) < _MOST_DOUBTS and self._columns and any(map(_ENDS_IN_TOTAL.search, row[:3])):
            self._labelled.append(place)

    def doubts(self) -> tuple[list[Place], list[Place]]:
        """The rows that were kept though they may be totals: the likely ones, and those that may be chance."""
        # 1, 2, 3 only numbers the rows.
        columns = [sums for sums in self._columns.values() if (sums.count, sums.first) != (3, [1, 2, 3])]
        likely = {place for sums in columns if not sums.may_be_chance for place in sums.suspects()}
        likely.update(self._labelled if 2 * len(self._labelled) <= self._rows else ())
        return sorted(likely), sorted({place for sums in columns for place in sums.suspects()} - likely)

    def _numbers(self, row: list[str]) -> list[tuple[_Sums, float]]:
        columns = self._columns.items()
        return [(sums, value) for place, sums in columns if (value := number(row[place], self._point)) is not None]
