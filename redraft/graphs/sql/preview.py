"""A query's result, as a reader sees it."""

import re
from collections.abc import Mapping
from typing import Any

from rich.cells import cell_len, set_cell_size

_ROWS = 10
_WIDEST = 40


def preview(details: Mapping[str, Any]) -> str:
    """A table in plain text, and the row count."""
    rows = [[_cell(cell) for cell in row] for row in [details["columns"], *details["preview"][:_ROWS]]]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]
    count, shown = details["row_count"], len(rows) - 2
    total = f"{'more than ' * details['capped']}{count:,} row{'s' * (count != 1)}"
    return "\n".join([*lines, f"({total})" if shown == count and not details["capped"] else f"({shown} of {total})"])


def _cell(value: Any) -> str:
    text = "NULL" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", text)
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 1]}…"
