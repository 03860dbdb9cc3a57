"""The text of a DOCX as its reader sees it: tables, list numbers and notes, with tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from redraft.files.limits import MAX_UNPACKED_BYTES, MAX_XML_BYTES, MEGABYTE, UnreadableError
from redraft.files.numbering import Numbering

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t"))
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_NOTES = {qn("w:footnoteReference"): "^", qn("w:endnoteReference"): "^e"}
_UNSEEN = {
    *map(qn, ("w:del", "w:moveFrom", "w:pPr", "w:rPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}


def read_docx(data: bytes) -> str:
    try:
        _check_archive(data)
        document = docx.Document(io.BytesIO(data))
        numbering = Numbering(document.styles.element, _part(document, "numbering"))
        blocks = [*_blocks(document.element.body, numbering), *_notes(document, numbering)]
    except UnreadableError:
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx each have errors of their own.
        raise UnreadableError(f"is a damaged DOCX ({type(error).__name__}). Save it again.") from error
    if not blocks:
        raise UnreadableError("holds no text. If its pages are pictures, run OCR on it first.")
    return "\n\n".join(blocks) + "\n"


def _check_archive(data: bytes) -> None:
    """The declared sizes can be trusted, because zipfile never returns more than they say."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    if not any(member.filename.startswith("word/") for member in members):
        raise UnreadableError("is a ZIP archive but not a DOCX. Save it as DOCX, PDF, CSV or plain text.")
    xml = [member for member in members if member.filename.endswith((".xml", ".rels"))]
    for group, limit in ((xml, MAX_XML_BYTES), (members, MAX_UNPACKED_BYTES)):
        if sum(member.file_size for member in group) > limit:
            raise UnreadableError(f"is too large: it unpacks to over {limit // MEGABYTE} MB. Split it.")


def _part(document: Any, kind: str) -> Any:
    for relation in document.part.rels.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            return parse_xml(relation.target_part.blob)
    return None


def _find(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost visible elements of these kinds, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _find(child, *tags)


def _blocks(parent: Any, numbering: Numbering) -> Iterator[str]:
    for block in _find(parent, _PARAGRAPH, _TABLE):
        text = _table(block, numbering) if block.tag == _TABLE else _paragraph(block, numbering)
        if text.strip():
            yield text


def _paragraph(paragraph: Any, numbering: Numbering) -> str:
    deleted = paragraph.find(f"{qn('w:pPr')}/{qn('w:rPr')}/{qn('w:del')}") is not None
    label = "" if deleted else numbering.next_label(paragraph)
    pieces = []
    for item in _find(paragraph, _TEXT, _PARAGRAPH, *_CHARACTERS, *_NOTES):
        if item.tag == _PARAGRAPH:  # In a text box.
            pieces.append(f"\n{_paragraph(item, numbering)}\n")
        elif item.tag in _NOTES:
            pieces.append(f"[{_NOTES[item.tag]}{item.get(qn('w:id'))}]")
        else:
            pieces.append(_CHARACTERS.get(item.tag, item.text or ""))
    text = "".join(pieces).strip()
    return f"{label} {text}" if label and text else text


def _table(table: Any, numbering: Numbering) -> str:
    rows = (
        [" ".join(" ".join(_blocks(cell, numbering)).split()) for cell in _find(row, _CELL)]
        for row in _find(table, _ROW)
    )
    return "\n".join(" | ".join(cells) for cells in rows if any(cells))


def _notes(document: Any, numbering: Numbering) -> Iterator[str]:
    for kind, mark in (("footnotes", "^"), ("endnotes", "^e")):
        notes = _part(document, kind)
        for note in () if notes is None else notes:
            if text := " ".join(_blocks(note, numbering)):
                yield f"[{mark}{note.get(qn('w:id'))}]: {text}"
