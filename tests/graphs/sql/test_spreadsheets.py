"""CSV files and workbooks as people save them: the right rows, or a word on why not."""

from datetime import date, datetime

import pytest
import xlsxwriter

from redraft.errors import InputError
from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.tidy_csv import tidy

CLEAN = "city,day,fee\nLyon,2024-03-15,120\nOslo,2024-03-16,75.5\nRome,2024-03-17,31\n"


@pytest.fixture
def tidied(tmp_path):
    def read(content):
        (tmp_path / "in.csv").write_text(content, "utf-8")
        return tidy(tmp_path / "in.csv", tmp_path / "out.csv"), (tmp_path / "out.csv").read_text("utf-8")

    return read


@pytest.mark.parametrize(
    ("content", "caveat"),
    [
        (CLEAN + "Total sales,,226.5\n", "Totals that add up other rows were left out (line 5)."),
        (CLEAN + "合計,,226.5\n", "line 5"),
        (CLEAN + ",,226.5\n", "line 5"),
        (CLEAN.replace("Rome", "Subtotal,,195.5\nRome") + "Subtotal,,31\nGrand Total,,226.5\n", "lines 4, 6, 7"),
        (CLEAN + "Exported 2024-04-01 by admin\n", "A footer was left out (line 5)."),
        (CLEAN + ",,\nConfidential,,\n", "footer"),
        (CLEAN + "\nExported on,2024-04-01,09:30 CET\n", "footer"),
        ("Report:,Sales,\nYear:,2024,\n,,\n" + CLEAN, "above the header was left out (lines 1, 2)"),
        (CLEAN.replace("Oslo", "city,day,fee\nOslo"), ""),
    ],
)
def test_what_is_not_data_is_left_out_and_the_reader_is_told(tidied, content, caveat):
    result, text = tidied(content)
    assert (text, result.maybe_totals) == (CLEAN, {})
    assert caveat in " ".join(result.caveats)


@pytest.mark.parametrize(
    "content",
    [
        "id,n\n1,1\n2,1\n3,5\n",
        "firm,fee\nShell,50\nTotal Energies,50\nEni,7\n",
        "name,fee\nAda,5\nBo,70\nDana Lee,\n",
        "name,bid\nAda,900\nBo,1200\nCy,TBD\n",
        "city,2023,2024\nLyon,5,6\n",
        'id,note\n1,"two\nlines"\n2,5 in\n',
        ",name\n0,Ada\n1,Bo\n",
    ],
)
def test_plain_data_is_kept_with_no_remark(tidied, content):
    result, text = tidied(content)
    assert (text, result.caveats, result.maybe_totals) == (content, [], {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,note\n1,ok\n2,"urgent\n3,ok\n4,ok\n', "line 3 opens a quote"),
        ('id,note\n1,ok\n2,"urgent\n3,ok\n4,"a, b"\n', "line 3 opens a quote"),
        (CLEAN.partition("\n")[2], "no header"),
        (CLEAN + "\nperson,hired,salary\nAda,2020-01-01,5\n", "line 6: it is a second header"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tidied, content, cause):
    with pytest.raises(InputError, match=cause):
        tidied(content)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("city,fee\nΣύνολο,226\nLyon,120\nOslo,75\nRome,31\n", [2]),
        ("city,fee\na,120\nb,75\nJumla,195\nc,31\nd,8\nJumla,39\nJumla kuu,234\n", [4, 7, 8]),
    ],
)
def test_a_total_in_any_language_is_noticed_from_the_numbers(tidied, content, lines):
    assert list(tidied(content)[0].maybe_totals.values()) == lines


def test_a_query_may_not_read_a_likely_total_along_with_its_parts(tmp_path, kinds):
    pytest.importorskip("duckdb")
    (tmp_path / "s.csv").write_text("city,fee\nLyon,120\nOslo,75\nRome,31\nJumla,226\n")
    database = Database(tmp_path / "s.csv")
    assert kinds(database, "SELECT SUM(fee) FROM s") == {"total_row"}
    assert kinds(database, "SELECT SUM(fee) FROM s WHERE city <> 'Jumla'") == set()


def test_each_column_gets_the_type_that_its_values_show(tmp_path):
    pytest.importorskip("duckdb")
    (tmp_path / "s.csv").write_text(
        "short,us,open,sex,code,phone,small,flag,version\n"
        "15/03/24,3/15/2024 9:05,01/02/24,F,12E3,+4712345678,1.5e-3,true,1.2.10\n"
        "01/04/24,12/1/2024 1:00 PM,03/04/24,F,14E2,+4712345679,.5,FALSE,1.13.10\n"
    )
    database = Database(tmp_path / "s.csv")
    first, second = run_query(database, "FROM s").details["preview"]
    assert first == [
        "2024-03-15",
        "2024-03-15 09:05:00",
        "01/02/24",
        "F",
        "12E3",
        "+4712345678",
        0.0015,
        True,
        "1.2.10",
    ]
    assert second[:2] == ["2024-04-01", "2024-12-01 13:00:00"]
    notes = [finding.issue for finding in probe_query(database, "SELECT short, open FROM s").findings]
    assert ("two digits" in notes[0], "day or the month" in notes[1]) == (True, True)


def test_each_sheet_of_a_workbook_is_a_table(tmp_path):
    pytest.importorskip("duckdb")
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet("Q1 sales")
        sheet.write("B1", "Sales report")
        sheet.write_row("B3", ["city", "day", "fee", "weight", "code"])
        sheet.merge_range("B4:B5", "Lyon")
        sheet.write_row("C4", [date(2024, 3, 1), 1.125, "1,5", "007"])
        sheet.write_row("C5", [datetime(2024, 3, 2, 9, 30), 2.375, "2,25", "012"])
        sheet.write_row("B6", ["Total", None, 3.5])
        book.add_worksheet("Scratch").write_row("A1", [1.5, 7])
        book.get_worksheet_by_name("Scratch").write_row("A2", [3, 4])
    database = Database(tmp_path / "book.xlsx")
    assert run_query(database, "FROM Q1_sales").details["preview"] == [
        ["Lyon", "2024-03-01 00:00:00", 1.125, 1.5, "007"],
        ["Lyon", "2024-03-02 09:30:00", 2.375, 2.25, "012"],
    ]
    assert "sheet 'Scratch' has no header" in database.engine.warnings[0]
