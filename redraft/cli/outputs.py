"""The files that a command writes besides its output. Their paths are checked before any work, so none is lost."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.cli.terminal import say
from redraft.errors import InputError
from redraft.graphs.launch import Exporter, Launch

PAGES = (".html", ".htm")


def writable(path: Path | None) -> Path | None:
    if path is None:
        return None
    with suppress(OSError):
        if not path.is_dir() and path.parent.is_dir() and os.access(path if path.exists() else path.parent, os.W_OK):
            return path
    raise InputError(f"{path} cannot be written. Name a file in a folder that exists and is yours.")


def _writable_page(path: Path | None) -> Path | None:
    if path and writable(path) and path.is_file() and path.stat().st_size and path.suffix.lower() not in PAGES:
        raise InputError(f"{path} exists, and is not a page. Give --html a name that ends in .html.")
    return path


HtmlFile = Annotated[
    Path | None, Option("--html", metavar="FILE", callback=_writable_page, help="Also write one self-contained page.")
]
ExportFile = Annotated[
    Path | None,
    Option("--export", metavar="FILE", callback=writable, help="Also write the result, in the suffix's format."),
]


def same_file(one: Path | str, other: Path) -> bool:
    try:
        return other.is_file() and other.samefile(one)
    except OSError:
        return False


def save(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Name another file.") from None
    say(f"wrote {path}", "dim")


def exporter_for(launch: Launch, path: Path) -> Exporter:
    if path.suffix.lower() not in launch.exporters:
        raise InputError(f"{path} cannot be exported. End its name in one of: {', '.join(launch.exporters)}.")
    return launch.exporters[path.suffix.lower()]


def export(launch: Launch, graph: Any, report: Any, path: Path) -> None:
    if not report["output"]:
        say(f"note: {path} was not written, since there is no output.", "yellow")
        return
    try:
        exporter_for(launch, path)(graph, report, path)
    except Exception as error:  # The draft is already printed, and a traceback would bury it.
        raise InputError(f"The export to {path} failed: {str(error) or type(error).__name__}") from None
    say(f"wrote {path}" + ("" if report["status"] == "verified" else ", which is unverified"), "dim")
