import csv
from datetime import date, datetime
from decimal import Decimal

import pytest

from redraft.errors import InputError
from redraft.files.workbook import read_sheets
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.export import export_rows

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT i FROM n"
AWKWARD = """SELECT '=1+1' AS "=a", '@x', -5, NULL, 1234567890123456789, printf('%.2000c', 'é'), '007'"""


def export(database, sql, path, most_rows=10_000, timeout=60):
    report = {"output": sql, "task": "=Why?", "status": "unverified", "findings": [], "caveats": ["A tie."]}
    export_rows(database, report, path, most_rows=most_rows, timeout=timeout)
    return path


def test_every_row_is_written_past_the_row_cap_in_every_engine(shop, tmp_path):
    lines = export(shop, COUNTING.format(4500), tmp_path / "all.csv").read_text().split()
    assert lines == ["i", *map(str, range(1, 4501))]


def test_no_cell_of_a_csv_file_is_a_formula_or_is_cut(sqlite_shop, tmp_path):
    header, row = csv.reader(export(sqlite_shop, AWKWARD, tmp_path / "a.csv").read_text("utf-8").splitlines())
    assert (header[0], row) == ("'=a", ["'=1+1", "'@x", "-5", "", "1234567890123456789", "é" * 2000, "007"])


def test_a_workbook_holds_text_as_text_and_says_what_it_is(sqlite_shop, tmp_path):
    result, about = read_sheets(export(sqlite_shop, AWKWARD, tmp_path / "a.xlsx").read_bytes())
    assert result.rows[1] == ["=1+1", "@x", -5, "", "1234567890123456789", "é" * 2000, "007"]
    assert about.rows == [["Question", "=Why?"], ["Status", "unverified"], ["SQL", AWKWARD], ["Caveat", "A tie."]]


def test_parquet_keeps_types(postgres, tmp_path):
    duckdb = pytest.importorskip("duckdb")
    sql = """SELECT id, placed, placed::date, shipping * 1.25, nullif('', status), id > 1, 'ab'::bytea, NULL, id
        FROM orders ORDER BY 1"""
    path = export(Database(postgres.url("postgres")), sql, tmp_path / "it's.parquet")
    rows = duckdb.connect().execute("FROM read_parquet(?)", [str(path)]).fetchall()
    first = (1, datetime(2024, 3, 1, 9, 30), date(2024, 3, 1), Decimal("6.25"), "", False, b"ab", None, 1)
    assert (len(rows), rows[0]) == (4, first)


@pytest.mark.parametrize(("limits", "cause"), [({"most_rows": 3}, "--export-rows"), ({"timeout": 1e-6}, "timeout")])
@pytest.mark.parametrize("name", ["old.csv", "old.xlsx"])
def test_an_export_past_a_limit_leaves_the_old_file_alone(sqlite_shop, tmp_path, name, limits, cause):
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_text("old")
    with pytest.raises(InputError, match=cause):
        export(sqlite_shop, COUNTING.format(4), folder / name, **limits)
    assert [file.read_text() for file in folder.iterdir()] == ["old"]


def test_the_database_is_never_overwritten(tmp_path):
    pytest.importorskip("duckdb")
    (tmp_path / "sales.csv").write_text("a\n1\n")
    with pytest.raises(InputError, match="part of the database"):
        export(Database(tmp_path), "SELECT a FROM sales", tmp_path / "sales.csv")
