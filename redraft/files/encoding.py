"""Bytes to text, whatever saved them."""

from redraft.files.limits import UnreadableError

# A few accents in a short file fit many rare code pages, so only the common ones are candidates.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "euc_jp", "gb18030", "cp949", "big5", "koi8_r"),
]


def encoding_of(data: bytes) -> str:
    """The encoding of a file, or of one that starts with these bytes."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise UnreadableError("is not text. Give a text file, a PDF or a DOCX.")
    return "utf-8" if encoding == "ascii" else encoding


def decode(data: bytes) -> str:
    """The text, with `\\n` for every line end and no byte order mark. Nothing else is changed."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise UnreadableError(f"is {encoding.upper()} damaged at byte {error.start}. Save it as UTF-8.") from error
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise UnreadableError(f"is not text: line {line} holds a NUL byte. Remove it, or save the file again.")
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
