"""What people add on top of a PDF page: filled fields, typed text and strike-outs. Each is read in its place."""

import ctypes
import re
from collections.abc import Callable
from typing import Any

from pypdfium2 import raw

from redraft.files.pdf_page import Box, Glyph

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


def annotate(page: Any, glyphs: list[Glyph]) -> str:
    """The page's text, with its annotations applied."""
    added: list[tuple[Box, str]] = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = None if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN else raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for box in _marked(annotation):
                _erase(glyphs, box)
        elif kind == raw.FPDF_ANNOT_WIDGET:
            added.append((_rectangle(annotation), _field(page.formenv, annotation)))
        elif kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_CARET):
            added.append((_rectangle(annotation), _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")))
        raw.FPDFPage_CloseAnnot(annotation)
    for box, text in sorted(added, key=lambda each: (-round(each[0].top), each[0].left)):
        if text.strip():
            _insert(glyphs, box, " ".join(text.split()))
    return re.sub(r"(?m) +$", "", re.sub(r" *\0[ \0]*", " ", "".join(glyph.text for glyph in glyphs)))


def _field(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind == -1:  # Merging PDFs often keeps the fields and loses the form that lists them.
        value = _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
        if _string(raw.FPDFAnnot_GetStringValue, widget, b"FT") != "Btn":
            return value
        return "☐" if value in ("", "Off") else "☒"
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, widget, option)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen)
    if raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _insert(glyphs: list[Glyph], box: Box, text: str) -> None:
    """On its line, in place of any blank under it. With no line beside it, under the nearest line above."""
    placed = [(index, glyph.box) for index, glyph in enumerate(glyphs) if glyph.box]
    level = max(box.middle[1], box.top - 10)  # A tall box starts at its top.
    line = [(index, at) for index, at in placed if at.bottom - 3 <= level <= at.top + 3]
    for index, at in line:
        if glyphs[index].text in ("_", "☐", "□") and box.left - at.height <= at.middle[0] <= box.right + at.height:
            glyphs[index].text = ""
    # NUL marks where one space is needed.
    if before := [(at.right, index) for index, at in line if at.middle[0] < box.left]:
        glyphs.insert(max(before)[1] + 1, Glyph(f"\0{text}\0", box))
    elif line:
        glyphs.insert(min((at.left, index) for index, at in line)[1], Glyph(f"{text}\0", box))
    elif above := [
        (at.bottom - level + abs(at.left - box.left) / 4, index) for index, at in placed if at.bottom > level
    ]:
        ends = (index for index in range(min(above)[1], len(glyphs)) if glyphs[index].text == "\n")
        at_end = next(ends, len(glyphs))
        glyphs[at_end:at_end] = [Glyph("\n"), Glyph(text, box)]
    else:
        glyphs[:0] = [Glyph(text, box), Glyph("\n")]


def _erase(glyphs: list[Glyph], box: Box) -> None:
    for glyph in glyphs:
        if glyph.box and box.holds(*glyph.box.middle):
            glyph.text = ""


def _marked(annotation: Any) -> list[Box]:
    boxes = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append(Box(min(xs), min(ys), max(xs), max(ys)))
    return boxes or [_rectangle(annotation)]


def _rectangle(annotation: Any) -> Box:
    raw.FPDFAnnot_GetRect(annotation, at := raw.FS_RECTF())
    return Box(min(at.left, at.right), min(at.bottom, at.top), max(at.left, at.right), max(at.bottom, at.top))


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked once for the length of a string, and again to fill a buffer with its UTF-16."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").replace("\0", "")
