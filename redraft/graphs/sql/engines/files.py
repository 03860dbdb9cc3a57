"""CSV files, Parquet files and the sheets of workbooks, as the tables of a DuckDB database.

They are copied into a temporary database, because DuckDB can write to any file that it may read.
"""

import re
import shutil
import threading
import weakref
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from redraft.errors import InputError
from redraft.files.limits import UnreadableError
from redraft.files.workbook import read_sheets
from redraft.graphs.sql.catalog import Table
from redraft.graphs.sql.engines.base import file_stamp
from redraft.graphs.sql.engines.csv_types import retype
from redraft.graphs.sql.engines.duckdb import DuckDB
from redraft.graphs.sql.engines.tidy_csv import Tidied, tidy, tidy_sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".parquet", *_WORKBOOKS)
_CSV = """read_csv(
  ?, all_varchar = true, header = true, skip = 0, delim = ',', quote = '"', escape = '"', comment = '')"""


class Files(DuckDB):
    def __init__(self, source: Path) -> None:
        self._source = source.resolve()
        self._folder = Path(mkdtemp(prefix="redraft-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._tidy_copy = self._folder / "tidy.csv"
        self._lock = threading.Lock()
        self._copied: Hashable = None
        self._remarks: dict[str, tuple[dict[str, str], dict[int, int]]] = {}
        super().__init__(self._folder / "redraft_files.duckdb")

    def stamp(self) -> Hashable:
        files = self._files()
        return tuple(files), file_stamp(files)

    def reads(self, path: Path) -> bool:
        return any(map(path.samefile, self._files()))

    def read_tables(self) -> list[Table]:
        tables = super().read_tables()
        for table in tables:
            table.caveats, table.maybe_totals = self._remarks.get(table.name, ({}, {}))
        return tables

    def _files(self) -> list[Path]:
        paths = sorted(self._source.iterdir()) if self._source.is_dir() else [self._source]
        return [p for p in paths if p.suffix.lower() in SUFFIXES and p.is_file() and not p.name.startswith((".", "~$"))]

    @contextmanager
    def _guarded(self) -> Iterator[Any]:
        with self._lock:
            if self._copied != (stamp := self.stamp()):
                self._copy()
                self._copied = stamp
        with super()._guarded() as connection:
            yield connection

    def _copy(self) -> None:
        if not self._source.exists():
            raise InputError(f"Cannot read {self._source.name}: it is gone. Check the path.")
        fresh, self.warnings, self._remarks = self._folder / "fresh.duckdb", [], {}
        fresh.unlink(missing_ok=True)
        with closing(self._duckdb.connect(fresh, config={"memory_limit": "1GB"})) as connection:
            connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            for file in self._files():
                try:
                    self._copy_file(connection, file)
                except UnreadableError as error:
                    raise InputError(f"{file.name} {error}") from None
                except (self._duckdb.Error, OSError) as error:
                    cause = str(error).splitlines()[0].rstrip(".")
                    raise InputError(f"Cannot read {file.name}: {cause}. Mend or move the file.") from None
        fresh.replace(self._path)

    def _copy_file(self, connection: Any, file: Path) -> None:
        if file.suffix.lower() in _WORKBOOKS:
            self._copy_sheets(connection, file)
        elif file.suffix.lower() == ".parquet":
            not_a_pattern = re.sub(r"([*?[])", r"[\1]", str(file))
            connection.execute(f'CREATE TABLE "{_table_name(file.stem)}" AS FROM read_parquet(?)', [not_a_pattern])
        else:
            self._load(connection, file.stem, tidy(file, self._tidy_copy))

    def _copy_sheets(self, connection: Any, file: Path) -> None:
        """A sheet of notes or charts should not shut the user out of the others."""
        sheets, faults = list(read_sheets(file.read_bytes())), []
        for sheet in sheets:
            name = sheet.name
            if self._source.is_dir():
                name = f"{file.stem}_{sheet.name}" if len(sheets) > 1 else file.stem
            try:
                self._load(connection, name, tidy_sheet(sheet, self._tidy_copy), is_sheet=True)
            except UnreadableError as error:
                faults.append(f"sheet '{sheet.name}' {error}")
        if faults and len(faults) == len(sheets):
            raise UnreadableError(faults[0])
        self.warnings = [*self.warnings, *(f"A sheet was left out: {file.name} {fault}" for fault in faults)]

    def _load(self, connection: Any, title: str, tidied: Tidied, *, is_sheet: bool = False) -> None:
        name = _table_name(title)
        connection.execute(f'CREATE TABLE "{name}" AS FROM {_CSV}', [str(self._tidy_copy)])
        self._tidy_copy.unlink()
        caveats = retype(connection, f'"{name}"', tidied.point, is_a_guess=tidied.point_is_a_guess, is_certain=is_sheet)
        self._remarks[name] = {"": " ".join(tidied.caveats), **caveats}, tidied.maybe_totals


def _table_name(title: str) -> str:
    return re.sub(r"\W+", "_", title)
