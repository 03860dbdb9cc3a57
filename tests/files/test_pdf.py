import pytest
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    RectangleObject,
    StreamObject,
    TextStringObject,
)

from redraft.errors import InputError
from redraft.files import read_text

SCAN = object()


def entries(**values):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(v) if isinstance(v, str) else v for key, v in values.items()}
    )


@pytest.fixture
def pdf(tmp_path):
    def pdf(*pages, password=None, drawn="", annotations=(), listed=True):
        writer = PdfWriter()
        for text in pages:
            page, content = writer.add_blank_page(600, 800), StreamObject()
            if text is SCAN:
                image = StreamObject()
                image.set_data(bytes(1200 * 1600 // 8))
                image.update(entries(Subtype="/Image", Width=NumberObject(1200), Height=NumberObject(1600)))
                page.update(entries(Resources=entries(XObject=entries(Im=writer._add_object(image)))))
                content.set_data(b"/Im Do")
            else:
                font = entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
                page.update(entries(Resources=entries(Font=entries(F=font))))
                content.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET {drawn}".encode())
            page.replace_contents(content)
        added = [writer.add_annotation(0, annotation).indirect_reference for annotation in annotations]
        if added and listed:
            writer.root_object.update(entries(AcroForm=entries(Fields=ArrayObject(added))))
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


def annotation(kind, left, right, *, bottom=697, **more):
    made = entries(Type="/Annot", Subtype=f"/{kind}", Rect=RectangleObject([left, bottom, right, bottom + 14]))
    made.update({NameObject(f"/{key}"): value for key, value in more.items()})
    return made


def field(name, value, left, right, **more):
    text = {"T": TextStringObject(name), "V": TextStringObject(value), "FT": NameObject("/Tx")}
    return annotation("Widget", left, right, **text | more)


@pytest.mark.parametrize("listed", [True, False])
def test_a_filled_field_is_read_in_its_place(pdf, listed):
    fields = [field("fee", "", 76, 112), field("days", "45", 137, 170), field("old", "9", 300, 320, F=NumberObject(2))]
    path = pdf("Fee: _____ Net _____ days.", annotations=fields, listed=listed)
    assert read_text(path) == "Fee: _____ Net 45 days."


def test_tick_boxes_show_which_is_ticked(pdf):
    def box(state, left):
        looks = entries(N=entries(Yes=DictionaryObject()))
        chosen = NameObject(state)
        return field(state, "", left, left + 10, FT=NameObject("/Btn"), V=chosen, AS=chosen, AP=looks)

    path = pdf(
        "Monthly", drawn="BT /F 12 Tf 150 700 Td (Yearly) Tj ET", annotations=[box("/Off", 35), box("/Yes", 135)]
    )
    assert read_text(path) == "☐ Monthly ☒ Yearly"


def test_typed_text_is_read_and_a_comment_is_not(pdf):
    notes = [
        annotation("StrikeOut", 104, 142),
        annotation("FreeText", 146, 190, Contents=TextStringObject("$4,000")),
        annotation("FreeText", 50, 190, bottom=600, Contents=TextStringObject("Signed, Ada")),
        annotation("Text", 50, 60, Contents=TextStringObject("Ask for $3,000")),
    ]
    assert read_text(pdf("Ada pays $5,000", annotations=notes, listed=False)) == "Ada pays $4,000\nSigned, Ada"


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ("103 703.5 m 140 703.5 l S", "Ada pays $4,000"),
        ("103 703 37 0.6 re f", "Ada pays $4,000"),
        ("103 698.5 m 140 698.5 l S", "Ada pays $5,000 $4,000"),
        ("20 703.5 m 580 703.5 l S", "Ada pays $5,000 $4,000"),
        ("BT /F 7 Tf 180 705 Td (2) Tj ET", "Ada pays $5,000 $4,000^2"),
        ("1 g BT /F 12 Tf 50 600 Td (White) Tj ET", "Ada pays $5,000 $4,000"),
        ("BT 3 Tr /F 12 Tf 50 600 Td (Inkless) Tj ET", "Ada pays $5,000 $4,000"),
        ("BT /F 12 Tf 50 900 Td (Off the page) Tj ET", "Ada pays $5,000 $4,000"),
        ("40 590 99 30 re f 1 g BT /F 12 Tf 50 600 Td (On black) Tj ET", "Ada pays $5,000 $4,000 On black"),
    ],
)
def test_only_the_text_that_a_reader_takes_as_live_is_read(pdf, drawn, text):
    assert read_text(pdf("Ada pays $5,000 $4,000", drawn=drawn)).split() == text.split()


def test_text_that_comes_out_as_garbage_is_refused(pdf):
    with pytest.raises(InputError, match=r"garbage \(2\).*fonts"):
        read_text(pdf("Text.", r"\001\002\003\004\005\006\016\017\020\021"))


def test_a_page_whose_letters_are_drawn_as_shapes_is_not_taken_for_blank(pdf):
    with pytest.raises(InputError, match="Run OCR"):
        read_text(pdf("Page 1", drawn="50 50 5 8 re f " * 600))
