"""The text layer of a PDF."""

import io
import logging
import re
from typing import Any

from pypdf import PdfReader
from pypdf.errors import DependencyError

from redraft.files.limits import MAX_CHARACTERS, MAX_PAGES, UnreadableError

# Without a handler, every flaw that pypdf works around would be printed to stderr.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_SCAN_PIXELS = 400_000  # A page at 72 dots an inch has more; a logo has fewer.
_STAMP_CHARACTERS = 80  # A scanner or a signing service may add this much real text to a scanned page.
_GLYPHS = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": "", "\r": "\n"})


def read_pdf(data: bytes) -> str:
    try:
        text = "\n".join(_read_pages(_open(data)))
    except UnreadableError:
        raise
    except DependencyError as error:
        raise UnreadableError("is encrypted. Save a copy with no password or restrictions.") from error
    except Exception as error:  # pypdf raises nearly anything on a damaged file.
        raise UnreadableError(f"is a damaged PDF ({type(error).__name__}). Export it again.") from error
    if not text.strip():
        raise UnreadableError("has no text layer, so it may be a scan. Run OCR on it first.")
    return re.sub("[\ud800-\udfff]", "\ufffd", text.translate(_GLYPHS))


def _open(data: bytes) -> PdfReader:
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableError("is encrypted. Save a copy with no password.")
    if len(reader.pages) > MAX_PAGES:
        raise UnreadableError(f"is too large: over {MAX_PAGES:,} pages. Split it.")
    return reader


def _read_pages(reader: PdfReader) -> list[str]:
    """Each page's text. One scanned page refuses the file, since leaving it out would pass unnoticed."""
    texts, scanned, size = [], [], 0
    for number, page in enumerate(reader.pages, 1):
        text = page.extract_text()
        if len(text.strip()) < _STAMP_CHARACTERS and _has_scan(page):
            scanned.append(str(number))
        texts.append(text)
        size += len(text)
        if size > MAX_CHARACTERS:
            return texts
    if len(scanned) == len(texts) > 0:
        raise UnreadableError("is a scan, with no text layer. Run OCR on it first.")
    if scanned:
        pages = ", ".join(scanned[:10]) + (", ..." if len(scanned) > 10 else "")
        raise UnreadableError(f"has scanned pages with no text layer ({pages}). Run OCR, or remove them.")
    return texts


def _has_scan(owner: Any, depth: int = 0) -> bool:
    try:
        objects = [item.get_object() for item in owner["/Resources"]["/XObject"].values()]
    except (KeyError, TypeError):
        return False
    return any(
        item["/Width"] * item["/Height"] >= _SCAN_PIXELS
        if item.get("/Subtype") == "/Image"
        else depth < 2 and _has_scan(item, depth + 1)
        for item in objects
    )
