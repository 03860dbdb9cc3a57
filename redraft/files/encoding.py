"""Bytes to text, whatever saved them."""

import codecs
import re

from redraft.files.limits import UnreadableError

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CODE_PAGES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "gb18030", "cp949", "cp950", "euc_jp", "koi8_r", "mac_roman"),
]
_SAMPLE = 64_000
_DECLARATION = re.compile(rb"\A(?:#[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NOT_WESTERN = re.compile(
    r"""\ufffd | [ýþðšž]
    | [À-ÿ]{4} | [^\x00-\x7f\xa0]{5}                     # a whole word of another script
    | [^\W\d] [¡-¬¯-³µ¶\xb8-¿‡\u02c6‰] [^\W\d]          # a symbol inside a word
    | [a-z] [À-ÖØ-ÞŠŽŸ]                                  # a capital inside a word
    """,
    re.VERBOSE,
)
_BINARY = "is not text. Give a text file, a PDF or a DOCX."


def decode(data: bytes) -> str:
    """The text, with `\\n` for every line end and no byte order mark. Nothing else is changed."""
    text = _decode_wide(data) or _decode_narrow(data)
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > 2 + len(sample) / 50:
        raise UnreadableError(_BINARY)
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise UnreadableError(f"is not text: line {line} holds a NUL byte. Remove it, or save the file again.")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _decode_wide(data: bytes) -> str | None:
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    if encoding is None:
        even, odd = data[0:_SAMPLE:2].count(0), data[1:_SAMPLE:2].count(0)
        if max(even, odd) <= min(len(data), _SAMPLE) / 20 + 4 * min(even, odd):
            return None
        encoding = "utf-16-be" if even > odd else "utf-16-le"
    try:
        return data.decode(encoding) or "\ufeff"
    except UnicodeDecodeError as error:
        raise UnreadableError(
            f"is not text, or is {encoding.upper()} damaged at byte {error.start}. Save it as UTF-8."
        ) from error


def _decode_narrow(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        if b"\0" in data:
            raise UnreadableError(_BINARY) from error
    if declared := _DECLARATION.match(data):
        try:
            return data.decode(declared[1].decode())
        except (LookupError, UnicodeError):
            pass
    text = data.decode(errors="surrogateescape")
    strays = len(_STRAY_BYTE.findall(text))
    if len(text) - len(text.encode("ascii", "ignore")) >= 2 * strays:
        # Mostly UTF-8, with something pasted in from Windows.
        return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), text)
    return data.decode(_guess_code_page(data), "replace")


def _guess_code_page(data: bytes) -> str:
    from charset_normalizer import from_bytes

    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    # Detectors misjudge a few accents in plain text, so Windows-1252 stands unless it reads as nonsense.
    if not _NOT_WESTERN.search(sample[:_SAMPLE].decode("cp1252", "replace")):
        return "cp1252"
    if best := from_bytes(sample, cp_isolation=_CODE_PAGES).best():
        return best.encoding
    raise UnreadableError("is not text in any known encoding. Save it as UTF-8.")
