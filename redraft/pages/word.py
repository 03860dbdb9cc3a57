"""Markdown as a Word document, in Word's own styles, so that a reader can restyle and edit it."""

import datetime
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt
from markdown_it.tree import SyntaxTreeNode

from redraft.pages.markdown import parse, spelled_out

_INDENT = 0.25  # Inches, for each level of a list.


def write_docx(sections: Iterable[str], path: Path, footer: str = "") -> None:
    """Each section is read alone, so that a fence left open in one cannot swallow the next."""
    document = docx.Document()
    about = document.core_properties
    about.author = about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].paragraph_format.space_after = Pt(6)
    page = document.sections[0]
    page.left_margin = page.right_margin = Inches(1)
    page.footer.paragraphs[0].text = footer
    for section in sections:
        for block in SyntaxTreeNode(parse(section)).children:
            _add_block(document, block)
    document.save(str(path))


def _add_block(document: Any, block: SyntaxTreeNode, depth: int = 0, marker: str = "") -> None:
    if block.type == "heading":
        _add_text(document.add_heading(level=int(block.tag[1])), block)
    elif block.type == "paragraph":
        _add_text(_paragraph(document, depth, marker), block)
    elif block.type in ("fence", "code_block"):
        _add_run(_paragraph(document, depth, marker), block.content.rstrip("\n"), {"code_inline"})
    elif block.type == "list_item":
        marker = f"{block.info}." if block.info else "-"
        if not block.children or block.children[0].type != "paragraph":
            _paragraph(document, depth + 1, marker)
            marker = ""
        for index, child in enumerate(block.children):
            _add_block(document, child, depth + 1, "" if index else marker)
    elif block.type == "table":
        _add_table(document, [row.children for part in block.children for row in part.children])
    elif block.type == "hr":
        document.add_paragraph()
    else:
        start = len(document.paragraphs) if block.type == "blockquote" else None
        for child in block.children:
            _add_block(document, child, depth)
        for paragraph in [] if start is None else document.paragraphs[start:]:
            _shade(paragraph)


def _paragraph(document: Any, depth: int, marker: str) -> Any:
    """Numbers are written out, because the text may refer to them and Word would count its own way."""
    paragraph = document.add_paragraph(style="List Bullet" if marker == "-" else None)
    look = paragraph.paragraph_format
    if depth:
        look.left_indent = Inches(_INDENT * depth)
    if marker:
        look.first_line_indent = Inches(-_INDENT)
        look.tab_stops.add_tab_stop(look.left_indent)
    if marker not in ("", "-"):
        paragraph.add_run(f"{marker}\t")
    return paragraph


def _add_table(document: Any, rows: list[list[SyntaxTreeNode]]) -> None:
    table = document.add_table(0, len(rows[0]), style="Table Grid")
    # Long text gets more room, but no column is squeezed to nothing.
    sizes = [max(len(row[column].children[0].content) for row in rows) for column in range(len(rows[0]))]
    weights = [min(max(size, 14), 36) for size in sizes]
    table.autofit = False
    for column, weight in zip(table.columns, weights, strict=True):
        column.width = Inches(6.5 * weight / sum(weights))
    for number, row in enumerate(rows):
        for cell, content in zip(table.add_row().cells, row, strict=True):
            _add_text(cell.paragraphs[0], content, frozenset(() if number else ["strong"]))
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    document.add_paragraph()


def _add_text(paragraph: Any, node: SyntaxTreeNode, looks: frozenset[str] = frozenset()) -> None:
    if node.type in ("softbreak", "hardbreak"):
        paragraph.add_run().add_break()
    elif node.type in ("text", "code_inline"):
        _add_run(paragraph, node.content, {*looks, node.type})
    for child in node.children:
        _add_text(paragraph, child, looks | {node.type})


def _add_run(paragraph: Any, text: str, looks: set[str]) -> None:
    font = paragraph.add_run(spelled_out(text)).font
    font.bold, font.italic, font.strike = (look in looks or None for look in ("strong", "em", "s"))
    if "code_inline" in looks:
        font.name, font.size = "Consolas", Pt(9.5)


def _shade(paragraph: Any) -> None:
    properties = paragraph._p.get_or_add_pPr()
    if not properties.xpath("w:shd"):
        shade = parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:color="auto" w:fill="FFF4D6"/>')
        properties.insert_element_before(shade, "w:tabs", "w:spacing", "w:ind", "w:jc", "w:rPr")
