import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, NumberObject, StreamObject

from redraft.errors import InputError
from redraft.files import read_text

SCAN = object()


def entries(**values):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(v) if isinstance(v, str) else v for key, v in values.items()}
    )


@pytest.fixture
def pdf(tmp_path):
    def pdf(*pages, password=None):
        writer = PdfWriter()
        for text in pages:
            page, content = writer.add_blank_page(600, 800), StreamObject()
            if text is SCAN:
                image = StreamObject()
                image.update(entries(Subtype="/Image", Width=NumberObject(1200), Height=NumberObject(1600)))
                page.update(entries(Resources=entries(XObject=entries(Im=image))))
                content.set_data(b"/Im Do")
            else:
                font = entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
                page.update(entries(Resources=entries(Font=entries(F=font))))
                content.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
            page.replace_contents(content)
        if password is not None:
            writer.encrypt(password, "owner", algorithm="RC4-128")
        writer.write(tmp_path / "contract.txt")
        return tmp_path / "contract.txt"

    return pdf


def test_pages_are_read_in_order_whatever_the_file_is_called(pdf):
    assert read_text(pdf("1. Fees are due.", "", "2. Notice is 30 days.")).split("\n") == [
        "1. Fees are due.",
        "",
        "2. Notice is 30 days.",
    ]


def test_a_scan_is_named_as_one(pdf):
    with pytest.raises(InputError, match=r"is a scan.*OCR"):
        read_text(pdf(SCAN, SCAN))


def test_one_scanned_page_is_not_silently_dropped(pdf):
    with pytest.raises(InputError, match=r"scanned pages .*\(2\)"):
        read_text(pdf("Text.", SCAN, "More."))


def test_a_password_is_named_as_the_cause(pdf):
    with pytest.raises(InputError, match="is encrypted"):
        read_text(pdf("Secret.", password="open sesame"))


def test_a_pdf_that_opens_without_a_password_is_read(pdf):
    assert read_text(pdf("Restricted.", password="")) == "Restricted."


def test_a_truncated_pdf_is_named_as_damaged(pdf):
    path = pdf("Text.")
    path.write_bytes(path.read_bytes()[:120])
    with pytest.raises(InputError, match="damaged PDF"):
        read_text(path)


def test_too_many_pages_are_refused(pdf):
    with pytest.raises(InputError, match="over 1,000 pages"):
        read_text(pdf(*[""] * 1001))
