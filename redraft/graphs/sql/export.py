"""Every row of a query, streamed to a file."""

import csv
import json
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import date, datetime
from datetime import time as time_of_day
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlglot import exp

from redraft.errors import InputError, import_extra
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryTimeout, Stream
from redraft.state.report import Report, blockers

_SHEET_ROWS = 1_048_575
_SHEET_CELL = 32_767
_SHEET_DIGITS = 15
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PARQUET_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", date: "DATE", time_of_day: "TIME", bytes: "BLOB"}


def export_rows(database: Database, report: Report[Any], path: Path, *, most_rows: int, timeout: float) -> None:
    """The file is whole, or is not written: a part of a result would pass for all of it.

    Args:
        database: The database that the report's query was run on.
        report: A report of the `sql` graph.
        path: A name that ends in `.csv`, `.xlsx` or `.parquet`.
        most_rows: A larger result is refused.
        timeout: Seconds for running the query and writing its rows.
    """
    if path.exists() and database.engine.reads(path):
        raise InputError("It is part of the database. Choose another name.")
    sql, deadline = database.query(report["output"]).sql, time.monotonic() + timeout

    def within_limits(rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
        for count, row in enumerate(rows):
            if count == most_rows:
                raise InputError(f"The result has over {most_rows:,} rows. Raise --export-rows.")
            if time.monotonic() > deadline:
                raise QueryTimeout
            yield row

    with TemporaryDirectory(prefix=".redraft-", dir=path.parent) as folder:
        written = Path(folder) / f"result{path.suffix}"
        try:
            with database.engine.stream(sql, limit=most_rows + 1, timeout=timeout) as (columns, rows):
                _WRITERS[path.suffix.lower()](Stream(columns, within_limits(rows)), written, report)
        except QueryTimeout:
            raise InputError(f"It was stopped after {timeout:g} s. Raise --export-timeout.") from None
        written.replace(path)


def _text(cell: Any) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    return cell.hex() if isinstance(cell, bytes | memoryview) else str(cell)


def _write_csv(result: Stream, path: Path, report: Report[Any]) -> None:
    def inert(cell: Any) -> Any:
        """A spreadsheet would run text that starts like a formula."""
        if isinstance(cell, str):
            return f"'{cell}" if _FORMULA.match(cell) and not re.fullmatch(r"-\d+(\.\d+)?", cell) else cell
        return cell if cell is None or isinstance(cell, int | float) else _text(cell)

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, result.columns))
        writer.writerows(map(inert, row) for row in result.rows)


def _write_xlsx(result: Stream, path: Path, report: Report[Any]) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as book:
        formats = {
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        sheet = book.add_worksheet("Result")
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(result.columns):
            sheet.set_column(column, column, min(max(len(name) + 2, 19), 40))
            sheet.write_string(0, column, name)
        for number, row in enumerate(result.rows, 1):
            if number > _SHEET_ROWS:
                raise InputError(f"A sheet holds only {_SHEET_ROWS:,} rows. Export to .csv or .parquet.")
            for column, cell in enumerate(row):
                if isinstance(cell, bool):
                    sheet.write_boolean(number, column, cell)
                elif _fits_a_number_cell(cell):
                    sheet.write_number(number, column, float(cell))
                elif type(cell) in formats and cell.year > 1900 and not getattr(cell, "tzinfo", None):
                    sheet.write_datetime(number, column, cell, formats[type(cell)])
                elif cell is not None and sheet.write_string(number, column, _text(cell)):
                    raise InputError(f"A cell of a sheet holds only {_SHEET_CELL:,} characters. Export to .csv.")
        about = book.add_worksheet("About")
        about.set_column(1, 1, 120)
        for number, line in enumerate(_about(report)):
            for column, text in enumerate(line):
                about.write_string(number, column, text)


def _fits_a_number_cell(cell: Any) -> bool:
    """A longer whole number is a code, whose last digits a sheet would drop."""
    if isinstance(cell, int | Decimal) and math.isfinite(cell):
        return abs(float(cell)) < 10.0**_SHEET_DIGITS
    return isinstance(cell, float) and math.isfinite(cell)


def _about(report: Report[Any]) -> Iterator[tuple[str, str]]:
    yield from (("Question", report["task"]), ("Status", report["status"]), ("SQL", report["output"]))
    yield from (("Concern", finding["issue"]) for finding in blockers(report["findings"]))
    yield from (("Caveat", caveat) for caveat in report["caveats"])


def _write_parquet(result: Stream, path: Path, report: Report[Any]) -> None:
    """The rows go to disk as text first, since a column's type is known only when all of them were seen."""
    duckdb, spool = import_extra("duckdb", "duckdb"), path.with_suffix(".jsonl")
    kinds: list[set[str]] = [set() for _ in result.columns]
    with spool.open("w", encoding="utf-8") as file:
        for row in result.rows:
            for seen, cell in zip(kinds, row, strict=True):
                if cell is not None:
                    seen.add(_parquet_type(cell))
            file.write(json.dumps([cell if cell is None else _text(cell) for cell in row]) + "\n")
    cells = [
        (f"unhex(cells[{place}])" if seen == {"BLOB"} else f"cells[{place}]::{_common_type(seen)}")
        + f" AS {exp.to_identifier(name or f'column{place}', quoted=True).sql('duckdb')}"
        for place, (name, seen) in enumerate(zip(result.columns, kinds, strict=True), 1)
    ]
    rows = "read_json($1, columns = {cells: 'TEXT[]'}, format = 'newline_delimited', records = false)"
    settings = {"threads": 1, "temp_directory": str(path.parent), "memory_limit": "256MB"}
    with closing(duckdb.connect(config=settings)) as connection:
        connection.execute("SET enable_progress_bar = false")
        not_a_pattern = re.sub(r"([*?[])", r"[\1]", str(spool))
        copy = f"COPY (SELECT {', '.join(cells)} FROM {rows}) TO $2 (FORMAT parquet, ROW_GROUP_SIZE 50000)"
        connection.execute(copy, [not_a_pattern, str(path)])


def _parquet_type(cell: Any) -> str:
    if isinstance(cell, datetime):
        return "TIMESTAMPTZ" if cell.tzinfo else "TIMESTAMP"
    if isinstance(cell, Decimal):
        exponent = cell.as_tuple().exponent
        return (
            f"DECIMAL(38, {max(-exponent, 0):2})"
            if isinstance(exponent, int) and exponent >= -18 and abs(cell) < 10**20
            else "DOUBLE"
        )
    return "TEXT" if isinstance(cell, int) and abs(cell) >= 2**63 else _PARQUET_TYPES.get(type(cell), "TEXT")


def _common_type(kinds: set[str]) -> str:
    if len(kinds) == 1 or (kinds and all(kind.startswith("DECIMAL") for kind in kinds)):
        return max(kinds)
    return "DOUBLE" if kinds and all(kind.startswith(("BIGINT", "DOUBLE", "DECIMAL")) for kind in kinds) else "TEXT"


_WRITERS: dict[str, Callable[[Stream, Path, Report[Any]], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".parquet": _write_parquet,
}
