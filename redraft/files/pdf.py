"""The live text of a PDF, through PDFium."""

import threading

import pypdfium2 as pdfium
from pypdfium2 import raw

from redraft.files.limits import MAX_CHARACTERS, MAX_PAGES, UnreadableError
from redraft.files.pdf_annotations import annotate
from redraft.files.pdf_page import UNKNOWN, Drawing, read_glyphs

_STAMP_CHARACTERS = 80  # A scanner or a signing service may add this much real text to a scanned page.
_MOST_UNKNOWN = 0.2  # Of a page's characters. Bullets and tick boxes are often unknown, and are far fewer.
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_PDFIUM = threading.Lock()  # It is not safe in two threads at once, even on two files.


def read_pdf(data: bytes) -> str:
    try:
        with _PDFIUM, pdfium.PdfDocument(data) as document:
            text = "\n".join(_read_pages(document))
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("is encrypted. Save a copy with no password.") from error
        raise UnreadableError("is a damaged PDF. Export it again.") from error
    if not text.strip():
        raise UnreadableError("has no text layer, so it may be a scan. Run OCR on it first.")
    # PDFium gives a character outside the basic plane as two surrogates.
    return text.translate(_LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _read_pages(document: pdfium.PdfDocument) -> list[str]:
    """Each page's text. One page that cannot be read refuses the file, since leaving it out would pass unnoticed."""
    if len(document) > MAX_PAGES:
        raise UnreadableError(f"is too large: over {MAX_PAGES:,} pages. Split it.")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise UnreadableError("is an XFA form, whose pages only Acrobat can draw. Print it to PDF from there.")
    if document.get_formtype() != raw.FORMTYPE_NONE:
        # `init_forms` would also try to load the XFA copy that many ordinary forms carry, and warn.
        config = raw.FPDF_FORMFILLINFO(version=2)
        document.formenv = pdfium.PdfFormEnv(raw.FPDFDOC_InitFormFillEnvironment(document, config), config)
    texts, scanned, garbled, size = [], [], [], 0
    for number, page in enumerate(document, 1):
        drawing = Drawing(page)
        glyphs = read_glyphs(page, drawing)
        printed = "".join("".join(glyph.text for glyph in glyphs).split())
        if len(printed) < _STAMP_CHARACTERS and drawing.has_scan:
            scanned.append(number)
        if printed.count(UNKNOWN) > 3 + _MOST_UNKNOWN * len(printed):
            garbled.append(number)
        texts.append(annotate(page, glyphs))
        page.close()
        if (size := size + len(texts[-1])) > MAX_CHARACTERS:
            return texts
    if len(scanned) == len(texts) > 0:
        raise UnreadableError("is a scan, with no text layer. Run OCR on it first.")
    if scanned:
        raise UnreadableError(f"has scanned pages with no text layer ({_listed(scanned)}). Run OCR, or remove them.")
    if garbled:
        raise UnreadableError(
            f"has pages whose text comes out as garbage ({_listed(garbled)}), because their fonts do not say which "
            "letters they draw. Export it again, or run OCR on it."
        )
    return texts


def _listed(pages: list[int]) -> str:
    return ", ".join(map(str, pages[:10])) + (", ..." if len(pages) > 10 else "")
