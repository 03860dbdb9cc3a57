"""The `--html` option."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from redraft.cli.terminal import say
from redraft.errors import InputError


def _writable(path: Path | None) -> Path | None:
    """Checked before any work, so that none is lost to a slip in the path."""
    if path is None:
        return None
    if path.is_dir() or not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"The page cannot be written to {path}. Name a file in a folder that exists and is yours.")
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} exists, and is not a page. Give --html a name that ends in .html.")
    return path


HtmlFile = Annotated[
    Path | None, Option("--html", metavar="FILE", callback=_writable, help="Also write one self-contained page.")
]


def save(path: Path, page: str) -> None:
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"The page cannot be written to {path} ({error.strerror}). Name another file.") from None
    say(f"wrote {path}", "dim")
