"""CSV and Parquet files, as the tables of a DuckDB database.

They are copied into a temporary database, because DuckDB can write to any file that it may read.
"""

import codecs
import re
import shutil
import threading
import weakref
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from charset_normalizer import from_bytes

from redraft.checks.sql.engines.base import file_stamp
from redraft.checks.sql.engines.duckdb import DuckDB
from redraft.errors import InputError

SUFFIXES = (".csv", ".tsv", ".parquet")
# Only ISO dates become dates: 01/02/2024 has two readings, so it stays text. Strict parsing drops no row.
_CSV = "read_csv(?, header = true, sample_size = -1, dateformat = '%Y-%m-%d', timestampformat = 'ISO')"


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
                name = re.sub(r"\W+", "_", file.stem)
                parquet = file.suffix.lower() == ".parquet"
                reader, path = ("read_parquet(?)", file) if parquet else (_CSV, self._as_utf8(file))
                literal_path = re.sub(r"([*?[])", r"[\1]", str(path))
                try:
                    connection.execute(f'CREATE TABLE "{name}" AS FROM {reader}', [literal_path])
                except self._duckdb.Error as error:
                    cause = str(error).splitlines()[0]
                    raise InputError(f"Cannot read {file.name}: {cause}. Mend or move the file.") from None
        fresh.replace(self._path)

    def _as_utf8(self, file: Path) -> Path:
        with file.open("rb") as raw:
            decoder = codecs.getincrementaldecoder("utf-8")()
            try:
                while block := raw.read(2**20):
                    decoder.decode(block)
                return file
            except UnicodeDecodeError:
                guesses = from_bytes(block)
        fitting = [name for guess in guesses for name in guess.could_be_from_charset]
        # Short Western text fits many code pages, and spreadsheets write this one.
        encoding = "cp1252" if "cp1252" in fitting or not fitting else fitting[0]
        copy = self._folder / "utf8.csv"
        try:
            with file.open(encoding=encoding) as text, copy.open("w", encoding="utf-8") as out:
                shutil.copyfileobj(text, out)
        except UnicodeError:
            raise InputError(f"Cannot tell the encoding of {file.name}. Save it as UTF-8.") from None
        return copy
