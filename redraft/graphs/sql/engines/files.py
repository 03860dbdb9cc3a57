"""CSV and Parquet files, as the tables of a DuckDB database.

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
from redraft.graphs.sql.engines.base import file_stamp
from redraft.graphs.sql.engines.csv_types import retype
from redraft.graphs.sql.engines.duckdb import DuckDB
from redraft.graphs.sql.engines.tidy_csv import tidy

SUFFIXES = (".csv", ".tsv", ".parquet")
# Only ISO dates here: DuckDB would guess at 01/02/2024, which has two readings.
_CSV = """read_csv(
  ?, decimal_separator = ?, header = true, skip = 0, delim = ',', quote = '"', escape = '"', comment = '',
  sample_size = -1, dateformat = '%Y-%m-%d', timestampformat = 'ISO')"""


class Files(DuckDB):
    def __init__(self, source: Path) -> None:
        self._source = source.resolve()
        self._folder = Path(mkdtemp(prefix="redraft-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._lock = threading.Lock()
        self._copied: Hashable = None
        super().__init__(self._folder / "redraft_files.duckdb")

    def stamp(self) -> Hashable:
        files = self._files()
        return tuple(files), file_stamp(files)

    def _files(self) -> list[Path]:
        paths = sorted(self._source.iterdir()) if self._source.is_dir() else [self._source]
        return [p for p in paths if p.suffix.lower() in SUFFIXES and p.is_file() and p.name[0] != "."]

    @contextmanager
    def _connect(self) -> Iterator[Any]:
        with self._lock:
            if self._copied != (stamp := self.stamp()):
                self._copy()
                self._copied = stamp
        with super()._connect() as connection:
            yield connection

    def _copy(self) -> None:
        fresh = self._folder / "fresh.duckdb"
        fresh.unlink(missing_ok=True)
        with closing(self._duckdb.connect(fresh, config={"memory_limit": "1GB"})) as connection:
            connection.execute("SET enable_progress_bar = false")
            for file in self._files():
                try:
                    self._copy_table(connection, file)
                except (self._duckdb.Error, OSError) as error:
                    cause = str(error).splitlines()[0].rstrip(".")
                    raise InputError(f"Cannot read {file.name}: {cause}. Mend or move the file.") from None
        fresh.replace(self._path)

    def _copy_table(self, connection: Any, file: Path) -> None:
        name = re.sub(r"\W+", "_", file.stem)
        create = f'CREATE TABLE "{name}" AS FROM'
        if file.suffix.lower() == ".parquet":
            not_a_pattern = re.sub(r"([*?[])", r"[\1]", str(file))
            connection.execute(f"{create} read_parquet(?)", [not_a_pattern])
        else:
            copy = self._folder / "tidy.csv"
            decimal_separator = tidy(file, copy)
            connection.execute(f"{create} {_CSV}", [str(copy), decimal_separator])
            copy.unlink()
            retype(connection, f'"{name}"', decimal_separator)
