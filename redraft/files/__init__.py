"""Read files as people save them. Every file option and `--batch` come through here."""

from redraft.files.rows import read_rows
from redraft.files.text import read_text

__all__ = ["read_rows", "read_text"]
