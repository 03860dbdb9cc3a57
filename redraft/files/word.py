"""The live text of a DOCX, as its reader sees it: with tables, list numbers and notes, and nothing struck or hidden."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from redraft.files import equations
from redraft.files.limits import MAX_UNPACKED_BYTES, MAX_XML_BYTES, MEGABYTE, UnreadableError
from redraft.files.numbering import Numbering
from redraft.files.styles import Styles, is_on, value
from redraft.files.visible import raised, table_lines

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN, _TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:t"))
_EQUATION, _SYMBOL, _FIELD, _EMBEDDED = map(qn, ("m:oMath", "w:sym", "w:ffData", "w:altChunk"))
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_CHARACTERS |= {qn("w:ptab"): "\t", qn("w:object"): "[embedded object, not read]"}
_NOTES = {qn("w:footnoteReference"): "^", qn("w:endnoteReference"): "^e"}
_SYMBOLS = {
    "Symbol": {0x2D: "-", 0x6D: "µ", 0xA3: "≤", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xB9: "≠"},
    "Wingdings": {0x6F: "☐", 0x71: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☑", 0xFB: "✗", 0xFC: "✓"},
}
_UNSEEN = {
    *map(qn, ("w:del", "w:moveFrom", "w:pPr", "w:rPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_RAISED_HALF_POINTS = 5  # Less than this only evens out a line.
# Strict Open XML has the same elements in other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(wordprocessingml|officeDocument)/")


def read_docx(data: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_archive(archive)
            blocks = list(_Document(archive).read())
    except UnreadableError:
        raise
    except Exception as error:  # zipfile, zlib and lxml each have errors of their own.
        raise UnreadableError(f"is a damaged DOCX ({type(error).__name__}). Save it again.") from error
    if not blocks:
        raise UnreadableError("holds no text. If its pages are pictures, run OCR on it first.")
    return "\n\n".join(blocks) + "\n"


def _check_archive(archive: zipfile.ZipFile) -> None:
    """The declared sizes can be trusted, because zipfile never returns more than they say."""
    members = archive.infolist()
    if not any(member.filename.startswith("word/") for member in members):
        raise UnreadableError("is a ZIP archive but not a DOCX. Save it as DOCX, PDF, CSV or plain text.")
    xml = [member for member in members if member.filename.endswith((".xml", ".rels"))]
    for group, limit in ((xml, MAX_XML_BYTES), (members, MAX_UNPACKED_BYTES)):
        if sum(member.file_size for member in group) > limit:
            raise UnreadableError(f"is too large: it unpacks to over {limit // MEGABYTE} MB. Split it.")


class _Document:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        main = self._related("")["officeDocument"]
        self._paths = self._related(main) | {"document": main}
        self._styles = Styles(self._part("styles"))
        self._numbering = Numbering(self._styles, self._part("numbering"))
        self._cited: set[str] = set()

    def read(self) -> Iterator[str]:
        yield from self._blocks(self._part("document"))
        for kind, mark in (("footnotes", "^"), ("endnotes", "^e")):
            notes = self._part(kind)
            for note in () if notes is None else notes:
                label = f"[{mark}{note.get(qn('w:id'))}]"
                if label in self._cited and (text := " ".join(self._blocks(note))):
                    yield f"{label}: {text}"

    def _related(self, path: str) -> dict[str, str]:
        """The paths of the parts that one refers to, by their kind."""
        folder, name = posixpath.split(path)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self._archive.namelist():
            return {}
        return {
            link.get("Type").rpartition("/")[2]: posixpath.normpath(posixpath.join("/", folder, link.get("Target")))[1:]
            for link in parse_xml(self._archive.read(listing))
        }

    def _part(self, kind: str) -> Any:
        if kind not in self._paths:
            return None
        return parse_xml(
            _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self._archive.read(self._paths[kind]))
        )

    def _blocks(self, parent: Any) -> Iterator[str]:
        for block in _find(parent, _PARAGRAPH, _TABLE, _EMBEDDED):
            if block.tag == _EMBEDDED:
                raise UnreadableError("holds another file that Word has not merged yet. Open it and save it again.")
            text = self._table(block) if block.tag == _TABLE else self._paragraph(block)
            if text.strip():
                yield text

    def _paragraph(self, paragraph: Any) -> str:
        style, mark = value(paragraph, "w:pPr/w:pStyle"), paragraph.find(qn("w:pPr"))
        gone = mark is not None and (
            value(mark, "w:rPr/w:del") or is_on(self._styles.of_run(mark, style).get("vanish"))
        )
        label = "" if gone else self._numbering.next_label(paragraph)
        # Word splits text into runs at will, so raised ones are joined before they are marked.
        groups = groupby(self._runs(paragraph, style), key=lambda run: run[1])
        pieces = (("".join(text for text, _ in runs), is_raised) for is_raised, runs in groups)
        text = "".join(raised(piece) if is_raised else piece for piece, is_raised in pieces).strip()
        return f"{label} {text}" if label and text else text

    def _runs(self, paragraph: Any, style: str | None) -> Iterator[tuple[str, bool]]:
        """The text of each run that is live, and whether it is raised."""
        for run in _find(paragraph, _RUN, _EQUATION):
            if run.tag == _EQUATION:
                yield equations.linear(run), False
                continue
            look = self._styles.of_run(run, style)
            if not any(is_on(look.get(name)) for name in ("strike", "dstrike", "vanish")):
                items = _find(run, _TEXT, _PARAGRAPH, _SYMBOL, _FIELD, *_CHARACTERS, *_NOTES)
                yield "".join(map(self._item, items)), _is_raised(look)

    def _item(self, item: Any) -> str:
        if item.tag == _PARAGRAPH:  # In a text box.
            return f"\n{self._paragraph(item)}\n"
        if item.tag in _NOTES:
            self._cited.add(label := f"[{_NOTES[item.tag]}{item.get(qn('w:id'))}]")
            return label
        if item.tag == _SYMBOL:
            return _SYMBOLS.get(item.get(qn("w:font")), {}).get(int(item.get(qn("w:char")), 16) & 0xFF, "\ufffd")
        return _chosen(item) if item.tag == _FIELD else _CHARACTERS.get(item.tag, item.text or "")

    def _table(self, table: Any) -> str:
        rows: list[list[str]] = []
        for row in _find(table, _ROW):
            above, cells = rows[-1] if rows else [], [""] * int(value(row, "w:trPr/w:gridBefore") or 0)
            for cell in _find(row, _CELL):
                text = " ".join(self._blocks(cell))
                if value(cell, "w:tcPr/w:vMerge") not in (None, "restart") and len(cells) < len(above):
                    text = above[len(cells)]
                elif value(cell, "w:tcPr/w:hMerge") not in (None, "restart") and cells:
                    text = cells[-1]
                cells += [text] * min(int(value(cell, "w:tcPr/w:gridSpan") or 1), 63)  # Word has no more columns.
            # One cell across the table is a heading.
            rows.append(cells[-1:] if len(list(_find(row, _CELL))) == 1 and len(set(cells)) == 1 else cells)
        return table_lines(rows)


def _find(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost visible elements of these kinds, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _find(child, *tags)


def _is_raised(look: dict[str, str]) -> bool:
    """LibreOffice may write a superscript as a height above the line."""
    height = look.get("position", "")
    return look.get("vertAlign") == "superscript" or (height.isdecimal() and int(height) >= _RAISED_HALF_POINTS)


def _chosen(field: Any) -> str:
    """What a form's tick box or drop-down list shows. A text field's value is an ordinary run."""
    if (box := field.find(qn("w:checkBox"))) is not None:
        return "☒" if is_on(value(box, "w:checked") or value(box, "w:default")) else "☐"
    entries = [str(entry.get(qn("w:val"))) for entry in field.iterfind("w:ddList/w:listEntry", nsmap)]
    chosen = int(value(field, "w:ddList/w:result") or value(field, "w:ddList/w:default") or 0)
    return "".join(entries[chosen : chosen + 1])
