"""One way in for every file: its content, not its name, decides how it is read."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from redraft.errors import InputError
from redraft.files import webpage
from redraft.files.encoding import decode
from redraft.files.limits import MAX_CHARACTERS, MAX_FILE_BYTES, MEGABYTE, UnreadableError

_PDF, _ZIP, _OLD_OFFICE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOO_LARGE = f"is too large: over {MAX_FILE_BYTES // MEGABYTE} MB. Split it."
_UNSUPPORTED = {
    b"{\\rtf": "is RTF. Save it as DOCX or as plain text.",
    b"\x1f\x8b": "is compressed. Unpack it first.",
    b"\x89PNG": "is an image. Run OCR on it first.",
    b"\xff\xd8\xff": "is an image. Run OCR on it first.",
}


def read_text(path: str | Path, *, keep_markup: bool = False) -> str:
    """The text of a plain file, or the text that a reader takes as live in a PDF, a DOCX or an HTML page.

    Args:
        path: The file. `-` means standard input.
        keep_markup: Return HTML as it is written, for when the markup is the work.
    """
    with naming(path):
        data = read_bytes(path)
        if data[:1024].lstrip(b"\xef\xbb\xbf\r\n\t ").startswith(_PDF):
            from redraft.files.pdf import read_pdf

            text = read_pdf(data)
        elif data.startswith(_ZIP):
            from redraft.files.word import read_docx

            text = read_docx(data)
        elif data.startswith(_OLD_OFFICE):
            raise UnreadableError("is an old or encrypted Office file. Save it as DOCX or CSV, with no password.")
        else:
            text = decode(data)
            if not keep_markup and (Path(path).suffix.lower() in webpage.SUFFIXES or webpage.is_page(text)):
                text = webpage.read_html(text)
        if len(text) > MAX_CHARACTERS:
            raise UnreadableError(f"is too large: over {MAX_CHARACTERS:,} characters. Split it.")
        return text


def refuse_oversized(path: Path) -> None:
    """By its size on disk, with nothing read. Any other fault is left for the reading to name."""
    with naming(path), suppress(OSError):
        if path.expanduser().stat().st_size > MAX_FILE_BYTES:
            raise UnreadableError(_TOO_LARGE)


def read_bytes(path: str | Path) -> bytes:
    if str(path) == "-":
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    else:
        file = Path(path).expanduser()
        if file.is_dir():
            raise UnreadableError("is a directory. Name a file in it.")
        with file.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableError(_TOO_LARGE)
    for signature, cause in _UNSUPPORTED.items():
        if data.startswith(signature):
            raise UnreadableError(cause)
    return data


def display_name(path: str | Path) -> str:
    return "Standard input" if str(path) == "-" else str(path)


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Turn a failure to read into one line that begins with the file's name."""
    name = display_name(path)
    try:
        yield
    except UnreadableError as error:
        raise InputError(f"{name} {error}") from error
    except FileNotFoundError as error:
        raise InputError(f"{name} does not exist. Check the path.") from error
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path and its permissions.") from error
