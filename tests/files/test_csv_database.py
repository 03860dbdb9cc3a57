"""A spreadsheet's export as `--db`: its numbers and dates must compare as numbers and dates."""

import csv
from datetime import date

import pytest

from redraft.errors import InputError
from redraft.graphs.sql.engines import open_engine

pytest.importorskip("duckdb")


@pytest.fixture
def load(tmp_path):
    def load(cells, delimiter=","):
        with (tmp_path / "sales.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=delimiter).writerows([("id", 'the "{}" value'), *enumerate(cells)])
        engine = open_engine(tmp_path / "sales.csv")
        with engine.session() as run:
            rows = run("SELECT * FROM sales ORDER BY id", limit=9, timeout=20).rows
        return [value for _, value in rows], engine.read_tables()[0].columns[1].comment

    return load


@pytest.mark.parametrize(
    ("cells", "delimiter", "values", "note"),
    [
        (["1,200.50", "80", "-15.00"], ",", [1200.5, 80, -15], ""),
        (["1,200", "(15)", "15-", "−15"], ",", [1200, -15, -15, -15], ""),
        (["1,5", "80,25"], ",", [1.5, 80.25], ""),
        (["1.200,50", "80,25", "1\xa0500"], ";", [1200.5, 80.25, 1500], ""),
        (["1,200", "1,200.50"], ";", [1200, 1200.5], ""),
        (["$1,200.50", "$-15", "-$15", "($15)"], ",", [1200.5, -15, -15, -15], "In $"),
        (["12,5 %", "7 %"], ";", [12.5, 7], "In %"),
        (["9", "n/a", "#DIV/0!", "", "10"], ",", [9, None, None, None, 10], ""),
        (["01/03/2024", "15/03/2024"], ",", [date(2024, 3, 1), date(2024, 3, 15)], ""),
        (["3/1/2024", "3/15/2024", "n/a"], ",", [date(2024, 3, 1), date(2024, 3, 15), None], ""),
        (["1 May 2024"], ",", [date(2024, 5, 1)], ""),
        (["Oslo ", " Oslo"], ",", ["Oslo", "Oslo"], ""),
    ],
)
def test_a_value_is_read_as_what_it_stands_for(load, cells, delimiter, values, note):
    assert load(cells, delimiter) == (values, note)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["1234567890123456789", "n/a"],
        ["$5", "€5"],
        ["12%", "0.12"],
        ["NA", "EU"],
        ["NA", "NA"],
        ["1,2,3", "4"],
        ["10.0.0.1", "10.0.0.2"],
        ["192.168.100.200", "192.168.100.201"],
        ["15/03/2024", "03/15/2024"],
    ],
)
def test_codes_and_mixed_forms_stay_as_they_were_written(load, cells):
    assert load(cells) == (cells, "")


def test_dates_with_two_readings_stay_text_and_the_schema_says_why(load):
    values, note = load(["01/02/2024", "03/04/2024"])
    assert (values, "day or the month" in note) == (["01/02/2024", "03/04/2024"], True)


def test_one_column_shows_how_to_read_another(tmp_path):
    (tmp_path / "sales.csv").write_text('price,weight\n"1,5","1,200"\n')
    with open_engine(tmp_path / "sales.csv").session() as run:
        assert run("FROM sales", limit=1, timeout=20).rows == [(1.5, 1.2)]


def test_a_row_of_units_is_refused(tmp_path):
    (tmp_path / "sales.csv").write_text("city,amount\n,$\nOslo,5\n")
    with pytest.raises(InputError, match="line 2: it gives units"):
        open_engine(tmp_path / "sales.csv").read_tables()
