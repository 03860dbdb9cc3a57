"""Turns the rows of a file into a graph's inputs."""

import re
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from redraft.cli.terminal import say
from redraft.errors import InputError
from redraft.files import read_rows
from redraft.graphs.compiled import Graph, loop_of
from redraft.graphs.launch import Launch, Row, shallow, typed_value
from redraft.state.validation import refuse_misspelt


def input_types(graph: Graph) -> dict[str, Any]:
    return get_type_hints(loop_of(graph).recipe.inputs)


def read_batch(path: Path, types: dict[str, Any]) -> list[Row | InputError]:
    given = read_rows(path, types.keys())
    unknown = {key for row in given if isinstance(row, dict) for key in row} - types.keys()
    if ignored := sorted(key for key in unknown if not _resembles(key, types)):
        say(f"note: ignoring what this graph has no input for: {', '.join(ignored)}", "yellow")
    return given


def _resembles(key: str, types: dict[str, Any]) -> bool:
    """Then the rows that have it are refused, and say why."""
    try:
        refuse_misspelt([key], types)
    except InputError:
        return True
    return False


def as_inputs(row: Row | InputError, defaults: Row, types: dict[str, Any], launch: Launch) -> Row | InputError:
    if isinstance(row, InputError):
        return row
    typed = {
        name: typed_value(value, types[name]) for name, value in row.items() if name in types and value is not None
    }
    for name in launch.separated:
        if isinstance(cell := row.get(name), str) and typed.get(name) == [cell.strip()]:
            typed[name] = [item.strip() for item in re.split(r"[;|]|,(?!\d)", cell) if item.strip()]
    # Beside --source, a column "Source file" is a label. A column that resembles a list of rules never is.
    wanted = [name for name, hint in types.items() if name not in defaults or get_origin(hint) is list]
    try:
        refuse_misspelt(row.keys(), wanted, known=types)
        return launch.adapt(defaults | shallow(typed))
    except InputError as error:
        return error
