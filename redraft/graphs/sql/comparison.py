"""Whether two queries give the same answer, and if not, the rows that differ."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice, pairwise, product

from sqlglot import exp

from redraft.graphs.sql.cells import row_line
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError
from redraft.graphs.sql.results import MOST_ARRANGEMENTS, MOST_ROWS, Row, fetch, order_fixed_at

_ROWS_SHOWN = 4
_ROUNDING = (exp.Round, exp.Format, exp.NumberToStr, exp.DataTypeParam)

Cells = Sequence[Hashable]


class _Result:
    def __init__(self, database: Database, sql: str) -> None:
        self._database = database
        self.query = database.query(sql)
        self.fetched = fetch(database, sql)
        self.size = len(self.fetched.rows)
        rounds = bool(self.query.written.find(*_ROUNDING) or re.search(r"\bprintf\b", sql, re.I))
        self.columns = [_Column([*map(_neutral, cells)], rounds) for cells in zip(*self.fetched.rows, strict=True)]

    @cached_property
    def runs(self) -> list[tuple[int, int]]:
        """The stretches of rows within which the query leaves the order open."""
        return list(pairwise([0, *order_fixed_at(self._database, self.query.written, self.fetched), self.size]))

    def __str__(self) -> str:
        count = f"{'more than ' * self.fetched.capped}{self.size:,} row{'s' * (self.size != 1)}"
        return f"{count} of ({', '.join(self.fetched.columns)})"

    def lines(self, places: Sequence[int]) -> str:
        secret = self.query.secret_columns(self.fetched.columns)
        shown = ", ".join(row_line(self.fetched.rows[place], secret) for place in places[:_ROWS_SHOWN])
        return shown + f" and {len(places) - _ROWS_SHOWN:,} more" * (len(places) > _ROWS_SHOWN)


@dataclass
class _Column:
    cells: Cells
    may_be_rounded: bool

    @cached_property
    def ordered(self) -> list[Hashable]:
        return sorted(self.cells, key=lambda c: (0, c, "") if isinstance(c, int | float) else (1, 0, repr(c)))

    @cached_property
    def slack(self) -> float:
        """Half of its last decimal place. Without rounding in the query, 3 for 3.4 is a lost remainder."""
        if not self.may_be_rounded:
            return 0
        places = (len(f"{cell:.12f}".rstrip("0").partition(".")[2]) for cell in self.cells if isinstance(cell, float))
        return 0.500001 / 10.0 ** max(places, default=0)

    def twins(self, other: "_Column") -> tuple[Cells, Cells] | None:
        """If the two hold the same values, both columns, with the finer one rounded as the coarser is."""
        if self.slack < other.slack:
            twins = other.twins(self)
            return twins and (twins[1], twins[0])
        if not all(_close(a, b, self.slack) for a, b in zip(self.ordered, other.ordered, strict=True)):
            return None
        rounded = dict(zip(other.ordered, self.ordered, strict=True))
        return self.cells, [rounded[cell] for cell in other.cells]


def difference(database: Database, draft: str, other: str, *, in_order: bool, same_width: bool = False) -> str | None:
    """None if they agree, whatever the order of their columns, and however they round.

    Args:
        in_order: The rows must also be in the same order, but for ties.
        same_width: Neither may have columns that the other lacks.
    """
    mine, theirs = _Result(database, draft), _Result(database, other)
    if mine.fetched.capped and theirs.fetched.capped:
        raise QueryError(f"Both results have over {MOST_ROWS:,} rows.")
    sizes = f"The draft gives {mine}, and the other {theirs}."
    if mine.fetched.capped or theirs.fetched.capped or (same_width and len(mine.columns) != len(theirs.columns)):
        return sizes
    same_rows = False
    for left, right in _pairings(mine, theirs):
        if Counter(left) == Counter(right):
            same_rows = True
            if not in_order or left == right or _in_one_order(left, right, [mine.runs, theirs.runs]):
                return None
    if same_rows:
        first = f" The draft starts with {mine.lines([0])}, and the other with {theirs.lines([0])}."
        return "It gives the same rows in another order." + first * database.row_values
    return " ".join([sizes, *(_differing(mine, theirs) if database.row_values else ["The rows are not the same."])])


def _in_one_order(left: list[Row], right: list[Row], orders: list[list[tuple[int, int]]]) -> bool:
    """One query may break ties that the other leaves open."""
    fixed = [runs for runs in orders if len(runs) > 1]
    return not fixed or any(all(Counter(left[a:b]) == Counter(right[a:b]) for a, b in runs) for runs in fixed)


def _neutral(cell: Hashable) -> Hashable:
    """A year or a day may come as text from one query, and typed from the other."""
    if isinstance(cell, str) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", cell):
        return float(cell) if "." in cell else int(cell)
    if isinstance(cell, date | str):
        return re.sub(r"(?<=^\d{4}-\d\d-\d\d) 00:00:00(\+00(:00)?)?$", "", str(cell))
    return cell


def _close(a: Hashable, b: Hashable, slack: float) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float) and not (isinstance(a, int) and isinstance(b, int)):
        return math.isclose(a, b, rel_tol=1e-11, abs_tol=slack)
    return a == b


def _pairings(mine: _Result, theirs: _Result) -> Iterator[tuple[list[Row], list[Row]]]:
    """The rows of both, for each way to give every column of the narrower a column of the wider with its values."""
    if mine.size != theirs.size:
        return
    narrow, wide = sorted((mine.columns, theirs.columns), key=len)
    choices = [
        # Its own place first, so that the likeliest pairing is never among those cut off.
        sorted(
            ((n, twins) for n, other in enumerate(wide) if (twins := column.twins(other))), key=lambda c: c[0] != place
        )
        for place, column in enumerate(narrow)
    ]
    for chosen in islice(product(*choices), MOST_ARRANGEMENTS):
        if len({place for place, _ in chosen}) == len(chosen):
            left, right = ([*zip(*(twins[side] for _, twins in chosen), strict=True)] for side in (0, 1))
            yield left, right


def _differing(mine: _Result, theirs: _Result) -> Iterator[str]:
    """The rows that only one of them has, going by the columns that share the most values."""
    narrow, wide = sorted((mine, theirs), key=lambda result: len(result.columns))
    free, matched = list(wide.columns), []
    for column in narrow.columns:
        held = set(column.cells)
        matched.append(free.pop(max(range(len(free)), key=lambda n: len(held.intersection(free[n].cells)))))
    keys = {
        result: [*zip(*(column.cells for column in columns), strict=True)] or [()] * result.size
        for result, columns in ((narrow, narrow.columns), (wide, matched))
    }
    for who, result, other in (("the draft", mine, theirs), ("the other", theirs, mine)):
        left, places = Counter(keys[other]), []
        for place, key in enumerate(keys[result]):
            left[key] -= 1
            if left[key] < 0:
                places.append(place)
        if places:
            yield f"Only {who} has {result.lines(places)}."
