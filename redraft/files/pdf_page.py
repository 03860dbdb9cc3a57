"""The characters of a PDF page that a reader takes as live: not struck out, invisible or off the page."""

import ctypes
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from redraft.files.visible import raised

UNKNOWN = "\ufffd"
_SCAN_PIXELS = 400_000  # A page at 72 dots an inch has more; a logo has fewer.
_OUTLINED_LETTERS = 500  # Some printers draw each letter as a shape, which is as unreadable as a scan.
_RULE_POINTS = 3  # A thicker shape is a background, not a line.


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top


@dataclass
class Glyph:
    text: str
    box: Box | None = None
    """As tall as its font. White space has none."""
    baseline: float = 0


class Drawing:
    """What a page holds besides its text."""

    def __init__(self, page: Any) -> None:
        self.has_scan = False
        self.rules: list[Box] = []
        self.backgrounds: list[Box] = []
        for item in page.get_objects():
            if item.type == raw.FPDF_PAGEOBJ_IMAGE:
                width, height = item.get_px_size()
                self.has_scan |= width * height >= _SCAN_PIXELS
            if item.type != raw.FPDF_PAGEOBJ_TEXT and not item.level:
                box = Box(*item.get_bounds())
                is_rule = item.type == raw.FPDF_PAGEOBJ_PATH and box.height <= _RULE_POINTS
                if is_rule and box.right - box.left > box.height:
                    self.rules.append(box)
                elif item.type != raw.FPDF_PAGEOBJ_PATH or _is_painted(item):
                    self.backgrounds.append(box)
        self.has_scan |= len(self.backgrounds) >= _OUTLINED_LETTERS


def read_glyphs(page: Any, drawing: Drawing) -> list[Glyph]:
    text, visible = page.get_textpage(), Box(*page.get_bbox())
    glyphs: list[Glyph] = []
    for index in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(text.raw, index))
        if character.isspace():
            glyphs.append(Glyph(character.replace("\r", "")))
            continue
        box = Box(*text.get_charbox(index, loose=True))
        if not visible.holds(*box.middle) or _is_invisible(text.raw, index, box, drawing):
            continue
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(text.raw, index, x, y)
        if raw.FPDFText_IsHyphen(text.raw, index):  # PDFium has joined two lines here.
            glyphs += [Glyph("-", box, y.value), Glyph("\n")]
        else:
            unmapped = raw.FPDFText_HasUnicodeMapError(text.raw, index)
            unknown = unmapped or unicodedata.category(character) in ("Cc", "Co", "Cn")
            glyphs.append(Glyph(UNKNOWN if unknown else character, box, y.value))
    _mark_steps(glyphs)
    for rule in drawing.rules:
        _strike(glyphs, rule)
    return glyphs


def _is_painted(path: Any) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    return bool(fill.value) and not _is_white(path)


def _is_white(item: Any) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    known = raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha)
    return bool(known) and (min(red.value, green.value, blue.value) > 250 or not alpha.value)


def _is_invisible(text: Any, index: int, box: Box, drawing: Drawing) -> bool:
    """OCR lays invisible text over its picture, and white text shows on a colour."""
    item = raw.FPDFText_GetTextObject(text, index)
    mode = raw.FPDFTextObj_GetTextRenderMode(item)
    inkless = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode == raw.FPDF_TEXTRENDERMODE_FILL and _is_white(item))
    return inkless and not any(background.holds(*box.middle) for background in drawing.backgrounds)


def _mark_steps(glyphs: list[Glyph]) -> None:
    """Where the baseline moves with no space: up for raised text, or down to a line whose break PDFium missed."""
    for before, glyph in pairwise(glyphs):
        if not (before.box and glyph.box and before.box.height):
            continue
        rise = (glyph.baseline - before.baseline) / before.box.height
        if 0.15 < rise < 0.7 and glyph.box.height < 0.85 * before.box.height:
            glyph.text = f"^{glyph.text}" if glyph.text in "-−" else raised(glyph.text)
        elif rise < -0.7 and glyph.box.right < before.box.left - before.box.height:
            glyph.text = f"\n{glyph.text}"


def _strike(glyphs: list[Glyph], rule: Box) -> None:
    """A line that strikes text out ends where that text ends. A border that runs across some text does not."""
    level = rule.middle[1]
    crossed = [
        (glyph, box)
        for glyph in glyphs
        if (box := glyph.box)
        and 0.12 * box.height < level - glyph.baseline < 0.42 * box.height
        and rule.left <= box.middle[0] <= rule.right
    ]
    if crossed:
        bare = min(box.left for _, box in crossed) - rule.left + rule.right - max(box.right for _, box in crossed)
        if bare < 3 * crossed[0][1].height:
            for glyph, _ in crossed:
                glyph.text = ""
