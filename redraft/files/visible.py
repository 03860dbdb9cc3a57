"""How layout that carries meaning is written as plain text, whatever the file's format."""

import re
from collections.abc import Iterable, Sequence

_REPEATED_CHARACTERS = 80


def raised(text: str) -> str:
    """A power or a note's number would otherwise join the figure before it. The "st" of "1st" is left alone."""
    return f"^{text}" if re.match(r"[-−+(]?\d", text) else text


def table_lines(rows: Iterable[Sequence[str]]) -> str:
    """A row a line. A merged cell is given in each place that it covers, so that the columns stay in line."""
    lines, above = [], list[str]()
    for row in rows:
        cells = [" ".join(cell.split()) for cell in row]
        if any(cells):
            lines.append(" | ".join(_once(cells, column, above) for column in range(len(cells))))
        above = cells
    return "\n".join(lines)


def _once(cells: list[str], column: int, above: list[str]) -> str:
    """A whole clause is not written twice."""
    if len(cell := cells[column]) <= _REPEATED_CHARACTERS:
        return cell
    if column and cells[column - 1] == cell:
        return "(as on the left)"
    return "(as above)" if above[column : column + 1] == [cell] else cell
