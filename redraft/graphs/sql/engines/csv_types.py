"""Columns of text → the numbers, dates and truth values that they stand for.

Left as text, "$1,200" sorts before "$80", and a query for the largest runs without an error. DuckDB's own
detection is not used: it reads 15/03/24 as the year 15, the code 12E3 as a number, and the sex F as false.
"""

from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

_MISSING = "('', '-', '–', '—', 'na', 'n/a', 'nan', 'null', '#n/a', '#div/0!', '#value!', '#ref!', '#num!', '#name?')"
_UNIT = "[$€£¥₹%]"
_SPACE = "[ \xa0\u202f]?"
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_ISO_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_SCIENTIFIC = r"[-+]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]\d+)?|[-+]?\d\.\d+[eE]\d+"
_PLAIN_TYPES = {
    "BIGINT": r"-?(0|[1-9]\d{0,17})",
    "BOOLEAN": "(?i)true|false",
    "DATE": _ISO_DAY,
    "TIMESTAMP": f"{_ISO_DAY}([ T]{_ISO_TIME})?Z?",
    "TIMESTAMPTZ": rf"{_ISO_DAY}[ T]{_ISO_TIME}(Z| ?[-+]\d\d(:?\d\d)?)",
    "TIME": _ISO_TIME,
}
_DAY = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ](\d\d){1,2}|[A-Za-z]{3,9} \d\d?,? \d{4})"
_CLOCK = r",? \d\d?:\d\d(:\d\d)?( ?[AaPp][Mm])?"
_DAY_FORMATS = ("%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_CLOCK_FORMATS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_TWO_READINGS = "Dates as text. The file does not show whether the day or the month comes first."
_SHORT_YEARS = "Its dates have years of two digits. They were read with the year last, between 1969 and 2068."


@dataclass
class _Column:
    _connection: Any
    _table: str
    name: str
    caveats: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._name = exp.to_identifier(self.name, quoted=True).sql("duckdb")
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


def retype(
    connection: Any, table: str, decimal_separator: str, *, is_a_guess: bool, is_certain: bool
) -> dict[str, str]:
    """A column changes only if every value in it has the same form. Returns a caveat for each that was assumed.

    Args:
        is_a_guess: Nothing but custom speaks for the decimal separator.
        is_certain: A column that fits the separator is read with it, whatever the others show.
    """
    texts = [_Column(connection, table, name) for name, *_ in connection.execute(f"DESCRIBE {table}").fetchall()]
    columns = [column for column in texts if column.first("true") and not _as_plain_type(column)]
    points = [_points(column) for column in columns]
    # "1,200" fits both notations. Another column may show which the file uses; if none does, its delimiter decides.
    shown = {
        fits
        for column, fits in zip(columns, points, strict=True)
        if len(fits) == 1 and column.first("true", f"contains({column.value}, '{fits}')")
    }
    usual = next(iter(shown)) if len(shown) == 1 and not is_certain else decimal_separator
    for column, fits in zip(columns, points, strict=True):
        if point := next((point for point in (usual, *shown) if point in fits), None):
            if len(fits) > 1 and (len(shown) > 1 or (is_a_guess and not shown)) and not column.matches("[^.,]*"):
                example = f"1{point}200 was read as 1.2, and 1{'.,'.replace(point, '')}200 as 1200"
                column.caveats.append(f"The file does not show its decimal separator. A number like {example}.")
            _as_numbers(column, point)
        elif column.matches(_SCIENTIFIC) and not column.matches(r"\+?\d{7,}"):  # Those are phone numbers.
            column.convert("DOUBLE", f"{column.value}::DOUBLE")
        elif column.matches(f"{_DAY}({_CLOCK})?"):
            _as_dates(column)
    return {column.name: " ".join(column.caveats) for column in columns if column.caveats}


def _as_plain_type(column: _Column) -> bool:
    for kind, pattern in _PLAIN_TYPES.items():
        if column.matches(pattern) and column.always(f"TRY_CAST({column.value} AS {kind}) IS NOT NULL"):
            column.convert(kind, f"{column.value}::{kind}")
            return True
    return False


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
    forms = ["%Y %m %d"] if column.matches(r"\d{4}.*") else list(_DAY_FORMATS)
    short_years = column.matches(rf"\d\d?\D\w+\D\d\d({_CLOCK})?")
    if not short_years and not column.matches(r".*\d{4}.*"):
        return
    timed = not column.matches(_DAY)
    spaced = f"regexp_replace(regexp_replace({column.value}, '(?i) ?([ap]m)$', ' \\1'), '[-/., ]+', ' ', 'g')"
    readings = [
        f"try_strptime({spaced}, {[form + clock for clock in (_CLOCK_FORMATS if timed else [''])]})"
        for form in ([form.replace("%Y", "%y") for form in forms] if short_years else forms)
    ]
    fitting = [reading for reading in readings if column.always(f"{reading} IS NOT NULL")]
    if short_years and not column.matches(r"\d\d?/.*|\d\d\D\d\d\D.*|.*[A-Za-z].*"):
        return  # 1.2.10 is a version.
    if fitting and all(column.always(f"{fitting[0]} = {other}") for other in fitting[1:]):
        column.convert("TIMESTAMP" if timed else "DATE", fitting[0])
        column.caveats += [_SHORT_YEARS] * short_years
    elif fitting:
        column.note(_TWO_READINGS)
        column.caveats.append(_TWO_READINGS)


def _quoted(text: str) -> str:
    return exp.Literal.string(text).sql("duckdb")
