import datetime

import pytest
import xlsxwriter

from redraft.errors import InputError
from redraft.files import read_rows
from redraft.files.table import sniff_delimiter

ROWS = [{"task": "Zoë, again", "max_words": "12"}, {"task": "b"}]


@pytest.fixture
def read(tmp_path):
    def read(text, name="rows", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_rows(tmp_path / name, ["task", "max_words", "source", "criteria"])

    return read


@pytest.mark.parametrize(
    "text",
    [
        'task,max_words\n"Zoë, again",12\nb,\n',
        "Task;Max Words\r\nZoë, again;12\r\n;\r\nb\r\n",
        "sep=;\ntask;max_words;;\nZoë, again;12;;\nb;;;",
        "TASK \t max-words\nZoë, again\t12\nb\t\n",
        'Spring campaign,,\nTask,,\n\n,task,max_words\n,"Zoë, again", 12\n,task,max_words\n,b,\n',
        '```csv\ntask,max_words\n"Zoë, again",12\nb,\n```\n',
        '{"task": "Zoë, again", "max_words": "12"}\n\n// note\n{"Task": "b"}',
        '# exported\n[{"task": "Zoë, again", "Max Words": "12"},\n {"task": "b"}]',
        '{"rows": [{"task": "Zoë, again", "max_words": "12"}, {"task": "b"}]}',
        '{\n  "task": "Zoë, again",\n  "max_words": "12"\n}\n{\n  "task": "b"\n}\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_way_of_saving_gives_the_same_rows(read, text, encoding):
    assert read(text, encoding=encoding) == ROWS


def test_json_values_keep_their_types_and_unknown_keys_pass_through(read):
    assert read('{"criteria": ["a\u2028b"]}') == [{"criteria": ["a\u2028b"]}]
    assert read("task,Notes\na,b") == [{"task": "a", "Notes": "b"}]


def test_in_a_single_column_a_comma_is_text(read):
    assert read('task\nShort, sweet\n"Two\nlines"\n') == [{"task": "Short, sweet"}, {"task": "Two\nlines"}]


def test_a_cell_may_hold_a_whole_contract(read):
    contract = "A line, and more.\n" * 20_000 + "End"
    assert read(f'task,source\na,"{contract}"\n') == [{"task": "a", "source": contract}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"task": "a"}\n\n{"task": \n{"task": "c"}', "line 3 is not valid JSON"),
        ('{"task": "a"}\n[1]\n{"task": "c"}', "line 2 is not a JSON object"),
        ('{"task": "a"}\n{"task": "b", "Task": "x"}\n{"task": "c"}', "line 2 gives one key twice"),
        ('[{"task": "a"}, 7, {"task": "c"}]', "item 2 is not a JSON object"),
        ("task,source\na,\nb,too,many\nc,", "line 3 has more cells"),
        ('task,source\na,\n"b,open\nc,', "line 3 opens a quote"),
    ],
)
def test_a_bad_row_fails_alone_and_names_its_place(read, text, cause):
    first, bad, last = read(text)
    assert (first, last) == ({"task": "a"}, {"task": "c"})
    assert isinstance(bad, InputError)
    assert cause in str(bad)


@pytest.mark.parametrize("first", ["not json", '{"task": ', "{broken"])
def test_a_bad_first_line_fails_alone_whatever_the_file_is_called(read, first):
    bad, good = read(first + '\n{"task": "b"}\n')
    assert "line 1 is not valid JSON" in str(bad)
    assert good == {"task": "b"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no rows"),
        ("task,source\n", "has no rows"),
        ("a,b\n1,2\n", "no header row.*task, max_words"),
        ("task,Task\n1,2\n", "two columns named 'task'"),
        ('[{"task": "a"},\n{"task": ]', "not valid JSON.*line 2"),
        ("PK\x03\x04", "not a workbook, or is damaged"),
        ("%PDF-1.7", "Save the rows as CSV"),
    ],
)
def test_a_file_with_no_usable_rows_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text", ['{"task": "a", "task": "b"}\n{"task": "c"}', '[{"task": 1, "task": 2}, {"task": "c"}]']
)
def test_a_row_that_repeats_a_key_fails_alone(read, text):
    repeating, sound = read(text)
    assert ("one key twice" in str(repeating), sound) == (True, {"task": "c"})


def test_rows_after_an_open_quote_keep_their_own_quotes(read):
    spoilt, *rest = read('task,source\n"open,1\nplain,2\n"two\nlines",3\n')
    assert ("line 2" in str(spoilt), [row["task"] for row in rest]) == (True, ["plain", "two\nlines"])


def test_semicolons_in_the_cells_do_not_change_the_delimiter(read):
    assert read("task,criteria\n" + "a,short; kind; true; plain\n" * 9)[0]["criteria"] == "short; kind; true; plain"


@pytest.mark.parametrize(
    ("sample", "delimiter"),
    [
        ("Report, Q3\nname;price;qty\nA;1,20;3\nB;2,50;4\n", ";"),
        ('task,source\nCheck,"' + "Some words; and more, of them.\n" * 50 + '"\n', ","),
        ('"a"\t"b"\n', "\t"),
        ("name\nAda\n", ","),
    ],
)
def test_the_delimiter_is_found_under_a_title_and_around_prose(sample, delimiter):
    assert sniff_delimiter(sample) == delimiter


def test_a_workbook_gives_the_rows_of_its_visible_tables(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "rows.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Fill in the next sheet.")
        sheet = book.add_worksheet("Spring")
        sheet.merge_range("B1:D1", "Spring campaign")
        sheet.write_row("B3", ["Task", "Max Words", "Source"])
        sheet.write_column("B4", ["Zoë, again", "b"])
        sheet.merge_range("C4:C5", "")
        sheet.write_formula("C4", "=6*2", None, 12)
        sheet.write_datetime("D5", datetime.date(2024, 3, 15), book.add_format({"num_format": "dd/mm/yy"}))
        old = book.add_worksheet("Old")
        old.write_column("A1", ["task", "withdrawn"])
        old.hide()
    assert read_rows(tmp_path / "rows.xlsx", ["task", "max_words", "source"]) == [
        {"task": "Zoë, again", "max_words": "12"},
        {"task": "b", "max_words": "12", "source": "2024-03-15"},
    ]
    with pytest.raises(InputError, match="no header row"):
        read_rows(tmp_path / "rows.xlsx", ["question"])
