import re
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from redraft.errors import InputError
from redraft.files import read_text

W = nsdecls("w")


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def read(tmp_path, document):
    def read():
        document.save(tmp_path / "file.docx")
        return read_text(tmp_path / "file.docx").strip().split("\n\n")

    return read


def define_list(document, *levels):
    rules = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>{extra}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for depth, (form, pattern, extra) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="90">{rules}</w:abstractNum>'))
    for list_id, override in ((90, ""), (91, restart)):
        numbering.append(parse_xml(f'<w:num {W} w:numId="{list_id}"><w:abstractNumId w:val="90"/>{override}</w:num>'))


def add_item(document, depth, list_id=90):
    rule = f'<w:numPr {W}><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    document.add_paragraph("x")._p.get_or_add_pPr().append(parse_xml(rule))


def test_automatic_numbers_are_written_out_as_word_shows_them(document, read):
    define_list(
        document,
        ("upperRoman", "ARTICLE %1", ""),
        ("decimal", "%1.%2", "<w:isLgl/>"),
        ("lowerLetter", "(%3)", ""),
        ("lowerRoman", "(%4)", ""),
    )
    for depth in (0, 1, 2, 2, 3, 3, 1, 2, 0, 1):
        add_item(document, depth)
    assert [line.removesuffix(" x") for line in read()] == (
        ["ARTICLE I", "1.1", "(a)", "(b)", "(i)", "(ii)", "1.2", "(a)", "ARTICLE II", "2.1"]
    )


def test_a_list_can_restart_or_be_switched_off(document, read):
    define_list(document, ("decimal", "%1.", ""))
    for list_id in (90, 90, 0, 91, 91):
        add_item(document, 0, list_id)
    assert read() == ["1. x", "2. x", "x", "1. x", "2. x"]


def test_numbering_comes_through_styles(document, read):
    for style in ("List Number", "List Number", "List Bullet"):
        document.add_paragraph("x", style)
    assert read() == ["1. x", "2. x", "- x"]


def test_tables_keep_their_place_and_merged_cells_appear_once(document, read):
    document.add_paragraph("Before")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Fees"
    table.cell(1, 0).text, table.cell(1, 1).text = "Setup", "$500"
    document.add_paragraph("After")
    assert read() == ["Before", "Fees\nSetup | $500", "After"]


def test_tracked_changes_are_accepted_and_content_controls_are_read(document, read):
    paragraph = (
        '<w:p><w:r><w:t xml:space="preserve">Notice: </w:t></w:r>'
        "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>60</w:t><w:noBreakHyphen/><w:t>day</w:t></w:r></w:ins></w:p>"
    )
    document.element.body.insert(0, parse_xml(f"<w:sdt {W}><w:sdtContent>{paragraph}</w:sdtContent></w:sdt>"))
    assert read() == ["Notice: 60-day"]


def test_a_document_with_no_text_is_refused(read):
    with pytest.raises(InputError, match="holds no text"):
        read()


@pytest.mark.parametrize(
    ("member", "size", "cause"),
    [
        ("word/document.xml", 31 * 2**20, "unpacks to over 30 MB"),
        ("word/document.xml", 10, "damaged DOCX"),
        ("xl/workbook.xml", 10, "not a DOCX"),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(tmp_path, member, size, cause):
    with zipfile.ZipFile(tmp_path / "file.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(member, bytes(size))
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "file.docx")


def add_xml(document, body):
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{body}</w:p>"))


@pytest.mark.parametrize("setting", ["strike", "double_strike", "hidden"])
@pytest.mark.parametrize("where", ["run", "character style", "inherited style"])
def test_struck_and_hidden_text_is_left_out(document, read, setting, where):
    base, derived = (document.styles.add_style(name, WD_STYLE_TYPE.CHARACTER) for name in ("Old", "Older"))
    derived.base_style = base
    paragraph = document.add_paragraph("Ada pays ")
    old = paragraph.add_run("$5,000 ", {"run": None, "character style": base, "inherited style": derived}[where])
    setattr((old if where == "run" else base).font, setting, True)
    setattr(paragraph.add_run("$4,000", derived).font, setting, False)
    assert read() == ["Ada pays $4,000"]


def test_a_raised_digit_does_not_join_the_figure_before_it(document, read):
    paragraph = document.add_paragraph()
    for text in ("$5,000", "1", "2", " for 10", "6", " units on the 1", "st"):
        paragraph.add_run(text).font.superscript = len(text) < 3
    assert read() == ["$5,000^12 for 10^6 units on the 1st"]


@pytest.mark.parametrize(("height", "text"), [("8", "$5,000^1"), ("1", "$5,0001"), ("-8", "$5,0001")])
def test_a_digit_that_is_lifted_by_hand_is_raised_too(document, read, height, text):
    paragraph = document.add_paragraph("$5,000")
    paragraph.add_run("1")._r.get_or_add_rPr().append(parse_xml(f'<w:position {nsdecls("w")} w:val="{height}"/>'))
    assert read() == [text]


def test_merged_cells_keep_the_columns_in_line(document, read):
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Service"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Support"
    for (row, column), text in {(0, 2): "Fee", (1, 1): "Day", (1, 2): "$5", (2, 1): "Night", (2, 2): "$9"}.items():
        table.cell(row, column).text = text
    assert read() == ["Service | Service | Fee\nSupport | Day | $5\nSupport | Night | $9"]


def test_an_equation_keeps_its_structure(document, read):
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    fraction = f"<m:f>{part('num', 'days-1')}{part('den', '365')}</m:f>"
    power = f"<m:sSup><m:e><m:d>{part('e', '1+r')}</m:d></m:e>{part('sup', '2')}</m:sSup>"
    add_xml(document, f"<w:r><w:t>Fee=</w:t></w:r><m:oMath>{fraction}<m:r><m:t>×</m:t></m:r>{power}</m:oMath>")
    assert read() == ["Fee=(days-1)/365×(1+r)^2"]


def test_tick_boxes_lists_and_symbols_are_read(document, read):
    def field(kind):
        return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{kind}</w:ffData></w:fldChar></w:r>'

    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Net 30"/><w:listEntry w:val="Net 60"/></w:ddList>'
    symbol = '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'
    add_xml(document, field("<w:checkBox><w:checked/></w:checkBox>") + field("<w:checkBox/>") + symbol + field(choices))
    assert read() == ["☒☐≥Net 60"]


def test_strict_open_xml_reads_like_the_usual_kind(document, read, tmp_path):
    document.add_paragraph("Ada pays.", "List Number")
    assert read() == ["1. Ada pays."]
    usual = rb"http://schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006/"
    with zipfile.ZipFile(tmp_path / "file.docx") as old, zipfile.ZipFile(tmp_path / "strict.docx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", old.read(name)))
    assert read_text(tmp_path / "strict.docx") == "1. Ada pays.\n"
