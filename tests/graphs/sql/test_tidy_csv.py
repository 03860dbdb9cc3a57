import pytest

from redraft.errors import InputError
from redraft.graphs.sql.engines.tidy_csv import tidy


@pytest.mark.parametrize(
    "content",
    [
        "city,fee\nLyon,1\r\nZürich,2".encode("utf-8-sig"),
        "Sales report,\n\ncity,fee\nLyon,1\n,\n  \nZürich,2\n".encode("cp1252"),
        "sep=;\ncity; fee\nLyon; 1\nZürich; 2;\n".encode(),
        "city\tfee\nLyon\t1\nZürich\t2\n".encode("utf-16"),
    ],
)
def test_only_the_header_and_the_data_are_kept(tmp_path, content):
    (tmp_path / "in.csv").write_bytes(content)
    tidy(tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8") == "city,fee\nLyon,1\nZürich,2\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no header"), ("a,b\nx,1\nTotal,1\n", "row of totals"), ("a,b\nx,1\ny,1,5\nz,2\n", "line 3")],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, content, cause):
    (tmp_path / "in.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        tidy(tmp_path / "in.csv", tmp_path / "out.csv")
