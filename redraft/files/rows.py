"""The rows of a batch, from JSON Lines, JSON, CSV, TSV or a workbook. A bad row fails alone."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from redraft.errors import InputError
from redraft.files.encoding import decode
from redraft.files.limits import MAX_ROWS, UnreadableError
from redraft.files.table import Columns, read_table, read_workbook
from redraft.files.text import display_name, naming, read_bytes
from redraft.files.workbook import WORKBOOK_SIGNATURES

# Each row with its place in the file. In place of a bad row stands the reason, worded to follow the place.
_Rows = Iterator[tuple[str, Any]]
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)


def read_rows(path: str | Path, columns: Collection[str]) -> list[dict[str, Any] | InputError]:
    """Each row as a dict, or as an error that names its line.

    The cells of a CSV file or a workbook are strings, and empty ones are left out.

    Args:
        path: A JSON Lines, JSON, CSV, TSV, Excel or OpenDocument file. `-` means standard input.
        columns: The expected keys. They match whatever their case and spacing, and other keys pass through.
    """
    known = Columns(columns)
    with naming(path):
        data = read_bytes(path)
        if data.startswith(b"%PDF-"):
            raise UnreadableError("is a PDF. Save the rows as CSV, XLSX or JSON Lines.")
        if data.startswith(WORKBOOK_SIGNATURES):
            found: _Rows = read_workbook(data, known)
        else:
            text = _unwrap(decode(data))
            found = _read_json(text, known) if _is_json(text, Path(path)) else read_table(text, known)
        name = display_name(path)
        rows = [_as_row(row, f"{name} {place}", known) for place, row in islice(found, MAX_ROWS + 1)]
        if len(rows) > MAX_ROWS:
            raise UnreadableError(f"has over {MAX_ROWS:,} rows. Split it.")
        if not rows:
            raise UnreadableError("has no rows. Add a row for each run.")
        return rows


def _unwrap(text: str) -> str:
    """Blank the fence around rows that were copied from a chat. Lines keep their numbers."""
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```", text.rstrip(), re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def _is_json(text: str, path: Path) -> bool:
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return True
    top = _COMMENT_LINE.sub("", text[:100_000]).lstrip()
    # The second line counts too, in case the first is a bad row.
    return re.match(r'\{\s*"|\[\s*\{|[^\n]*\n\s*\{\s*"\w', top) is not None


def _as_row(row: Any, place: str, known: Columns) -> dict[str, Any] | InputError:
    if isinstance(row, UnreadableError):
        return InputError(f"{place} {row}")
    if not isinstance(row, dict):
        return InputError(f"{place} is not a JSON object. Write it with keys from: {known}.")
    named = {known.match(key): value for key, value in row.items()}
    if len(named) < len(row) or isinstance(row, _Repeating):
        return InputError(f"{place} gives one key twice. Keep one.")
    return named


class _Repeating(dict[str, Any]):
    """An object in which a key came twice, so that its first value is lost."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return record if len(record := dict(pairs)) == len(pairs) else _Repeating(record)


def _read_json(text: str, known: Columns) -> _Rows:
    text = _COMMENT_LINE.sub("", text)
    try:
        whole = json.loads(text, object_pairs_hook=_object)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*\[\s*\{", text):
            raise UnreadableError(f"is not valid JSON: {error}. Fix it there.") from error
        return _read_json_lines(text)
    if isinstance(whole, dict) and len(whole) == 1:
        [(key, inner)] = whole.items()
        whole = inner if key not in known and isinstance(inner, list) else whole  # {"rows": [...]}
    items = whole if isinstance(whole, list) else [whole]
    return ((f"item {number}", item) for number, item in enumerate(items, 1))


def _read_json_lines(text: str) -> _Rows:
    """One value a line, though a value may go on over indented lines, as `jq` prints it."""
    lines = text.split("\n")  # Not splitlines: U+2028 is legal inside a JSON string.
    start = 0
    while start < len(lines):
        end = start + 1
        if lines[start].rstrip() == "{":
            while end < len(lines) and not lines[end].startswith("{"):
                end += 1
        if lines[start].strip():
            yield f"line {start + 1}", _parse("\n".join(lines[start:end]))
        start = end


def _parse(line: str) -> Any:
    try:
        return json.loads(line.strip().lstrip("\ufeff").removesuffix(","), object_pairs_hook=_object, strict=False)
    except RecursionError:
        return UnreadableError("is nested too deeply. Flatten it.")
    except ValueError as error:
        return UnreadableError(f"is not valid JSON: {getattr(error, 'msg', error)}. Write one object a line.")
