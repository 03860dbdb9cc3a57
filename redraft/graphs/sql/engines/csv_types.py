"""Numbers and dates as a spreadsheet shows them → the types that they stand for.

Left as text, "$1,200" sorts before "$80", and a query for the largest runs without an error.
"""

from typing import Any

from sqlglot import exp

_MISSING = "('', '-', '–', '—', 'na', 'n/a', 'nan', 'null', '#n/a', '#div/0!', '#value!', '#ref!', '#num!', '#name?')"
_UNIT = "[$€£¥₹%]"
_SPACE = "[ \xa0\u202f]?"
_DATE = r"\d{1,2}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{4}|[A-Za-z]{3,9} \d{1,2}, \d{4}"
_DATE_FORMATS = [
    *(mark.join([*order, "%Y"]) for mark in "/.-" for order in (("%d", "%m"), ("%m", "%d"))),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
]
_TWO_READINGS = "Dates as text. The file does not show whether the day or the month comes first."


class _Column:
    def __init__(self, connection: Any, table: str, name: str) -> None:
        self._connection, self._table = connection, table
        self._name = exp.to_identifier(name, quoted=True).sql("duckdb")
        self.value = f"(CASE WHEN lower({self._name}) NOT IN {_MISSING} THEN {self._name} END)"

    def first(self, expression: str, where: str = "true") -> Any:
        query = f"SELECT {expression} FROM {self._table} WHERE {self.value} IS NOT NULL AND ({where}) LIMIT 1"
        return next(iter(self._connection.execute(query).fetchone() or ()), None)

    def always(self, condition: str) -> bool:
        """Ordinary text fails at its first row, so it costs no scan."""
        return not self.first("true", f"({condition}) IS NOT TRUE")

    def matches(self, pattern: str) -> bool:
        return self.always(f"regexp_full_match({self.value}, {_quoted(pattern)})")

    def convert(self, kind: str, expression: str) -> None:
        self._connection.execute(f"ALTER TABLE {self._table} ALTER {self._name} TYPE {kind} USING {expression}")

    def note(self, text: str) -> None:
        """The producer reads it in the schema."""
        self._connection.execute(f"COMMENT ON COLUMN {self._table}.{self._name} IS {_quoted(text)}")


def retype(connection: Any, table: str, decimal_separator: str) -> None:
    """A column changes only if every value in it has the same form."""
    described = connection.execute(f"DESCRIBE {table}").fetchall()
    texts = [_Column(connection, table, name) for name, kind, *_ in described if kind == "VARCHAR"]
    columns = [column for column in texts if column.first("true")]
    points = [_points(column) for column in columns]
    # "1,200" fits both notations. Another column may show which the file uses; if none does, its delimiter decides.
    shown = {
        fits
        for column, fits in zip(columns, points, strict=True)
        if len(fits) == 1 and column.first("true", f"contains({column.value}, '{fits}')")
    }
    usual = next(iter(shown)) if len(shown) == 1 else decimal_separator
    for column, fits in zip(columns, points, strict=True):
        if point := next((point for point in (usual, *shown) if point in fits), None):
            _as_numbers(column, point)
        elif column.matches(_DATE):
            _as_dates(column)


def _points(column: _Column) -> str:
    """The decimal separators under which every value is a number."""
    return "".join(point for point in ".," if column.matches(_number(point)))


def _number(point: str) -> str:
    group = f"[{',' if point == '.' else '.'}\xa0\u202f'’]"
    # A leading zero or over 15 digits marks a code, which a number would not keep.
    digits = rf"(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}({group}\d{{3}}){{1,4}})([{point}]\d+)?"
    forms = [rf"[-−]?({_UNIT}{_SPACE})?{digits}", rf"{_UNIT}{_SPACE}[-−]{digits}", rf"{digits}-"]
    forms += [rf"[-−]?{digits}{_SPACE}{_UNIT}", rf"\({_UNIT}?{digits}\)", rf"{_UNIT}{_SPACE}\({digits}\)"]
    return "|".join(forms)


def _as_numbers(column: _Column, point: str) -> None:
    unit_of = f"regexp_extract({column.value}, {_quoted(_UNIT)})"
    unit = column.first(unit_of, f"{unit_of} <> ''") or ""
    # Dollars and euros do not add up, and neither do 12% and 0.12.
    if not column.always(f"{unit_of} IN ({_quoted(unit)}, {_quoted('%' if unit == '%' else '')})"):
        return
    kind = "BIGINT" if column.always(f"NOT contains({column.value}, '{point}')") else "DOUBLE"
    size = f"replace(regexp_replace({column.value}, '[^0-9{point}]', '', 'g'), ',', '.')::{kind}"
    column.convert(kind, f"CASE WHEN regexp_matches({column.value}, '[-−(]') THEN -{size} ELSE {size} END")
    if unit:
        column.note(f"In {unit}")


def _as_dates(column: _Column) -> None:
    readings = [f"try_strptime({column.value}, '{form}')" for form in _DATE_FORMATS]
    fitting = [reading for reading in readings if column.always(f"{reading} IS NOT NULL")]
    if fitting and all(column.always(f"{fitting[0]} = {other}") for other in fitting[1:]):
        column.convert("DATE", fitting[0])
    elif fitting:
        column.note(_TWO_READINGS)


def _quoted(text: str) -> str:
    return exp.Literal.string(text).sql("duckdb")
