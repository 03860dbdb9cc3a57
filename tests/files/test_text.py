import codecs
import io
import subprocess
import sys

import pytest

from redraft.errors import InputError
from redraft.files import read_text
from redraft.files.limits import MAX_CHARACTERS, MAX_FILE_BYTES

TEXT = "Café Zoë pays €5,000 – “the Fee”.\nSecond line.\n"


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "file").write_bytes(data)
        return read_text(tmp_path / "file")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_usual_encoding_and_line_end_gives_the_same_text(read, encoding, newline):
    assert read(TEXT.replace("\n", newline).encode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "£5"),
        ("cp1252", "Die Kündigungsfrist beträgt dreißig Tage."),
        ("cp1252", "O preço não inclui instalação."),
        ("cp1250", "Wykonawca zobowiązuje się do zapłaty należności w ciągu trzydziestu dni od złożenia."),
        ("cp1250", "Smluvní strany se dohodly, že kupující zaplatí cenu do třiceti dnů od doručení zboží."),
        ("cp1251", "Покупатель обязуется оплатить товар в течение тридцати дней с момента поставки."),
        ("cp1253", "Ο αγοραστής οφείλει να πληρώσει το τίμημα εντός τριάντα ημερών από την παράδοση."),
        ("cp932", "買主は、商品の引渡しから三十日以内に代金を支払うものとします。"),
    ],
)
def test_windows_code_pages_are_told_apart(read, encoding, text):
    assert read(text.encode(encoding)) == text


def test_source_code_comes_through_unharmed(read):
    code = "def f():\n\tx = 'e\u0301\xa0ﬁ\u2028'  \n\x0c\n\n\n    # “%PDF-”\n"
    assert read(code.encode()) == code


def test_a_coding_declaration_is_believed(read):
    code = "# -*- coding: cp1251 -*-\nx = 'я'\n"
    assert read(code.encode("cp1251")) == code


@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE])
def test_an_empty_file_is_empty_text(read, data):
    assert read(data) == ""


def test_a_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert read_text("-") == TEXT


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bytes(range(256)) * 4, "is not text"),
        (b"SQLite format 3\0" + bytes(500), "is not text"),
        (b"one\ntwo\0\n" + b"more text " * 20, "line 2 holds a NUL"),
        (b"\x89PNG\r\n", "is an image"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or encrypted Office file"),
        (b"{\\rtf1 hello}", "is RTF"),
        (TEXT.encode("utf-16")[:-1], "UTF-16 damaged"),
    ],
)
def test_what_is_not_text_is_refused_with_its_cause(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_a_missing_file_and_a_directory_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt does not exist"):
        read_text(tmp_path / "gone.txt")
    with pytest.raises(InputError, match="is a directory"):
        read_text(tmp_path)


def test_a_file_past_a_limit_is_refused(tmp_path, read):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over 50 MB"):
        read_text(tmp_path / "huge")
    with pytest.raises(InputError, match="over 5,000,000 characters"):
        read(b"a" * (MAX_CHARACTERS + 1))


def test_document_libraries_are_imported_late():
    code = "import sys, redraft.files; sys.exit('pypdfium2' in sys.modules or 'docx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
