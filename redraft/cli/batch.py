"""Runs a file of rows concurrently, and prints their results in order. A bad row fails alone."""

import json
import uuid
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from redraft.cli.launch import Launch, Row
from redraft.cli.progress import exit_code, summary
from redraft.cli.terminal import BAD_INPUT, INTERRUPTED, UNVERIFIED, put, say
from redraft.errors import InputError
from redraft.files import read_rows
from redraft.graphs.frame import Graph, loop_of
from redraft.models.failures import one_line
from redraft.state.report import VERSION, Report, no_usage


def run_batch(
    path: Path, launch: Launch, create: Callable[[], Graph], defaults: Row, *, workers: int, as_json: bool
) -> int:
    types = input_types(create())
    rows = [as_inputs(row, defaults, types, launch) for row in read_batch(path, types)]
    graph = create()

    codes = []
    try:
        # Its threads are daemons, so Ctrl-C does not wait for the calls in flight.
        with ThreadPool(workers) as pool:
            for number, (report, code) in enumerate(pool.imap(lambda row: _run(graph, row), rows), 1):
                _show(f"row {number} of {len(rows)}", report, as_json=as_json)
                codes.append(code)
    except KeyboardInterrupt:
        say(f"Interrupted after {len(codes)} of {len(rows)} rows.")
        return INTERRUPTED
    say(f"{codes.count(0)} of {len(rows)} verified", "bold")
    return codes[0] if len(set(codes)) == 1 else UNVERIFIED


def input_types(graph: Graph) -> dict[str, Any]:
    return get_type_hints(loop_of(graph).recipe.inputs)


def read_batch(path: Path, types: dict[str, Any]) -> list[Row | InputError]:
    given = read_rows(path, types.keys())
    if ignored := {key for row in given if isinstance(row, dict) for key in row} - types.keys():
        say(f"note: ignoring what this graph has no input for: {', '.join(sorted(ignored))}", "yellow")
    return given


def as_inputs(row: Row | InputError, defaults: Row, types: dict[str, Any], launch: Launch) -> Row | InputError:
    if isinstance(row, InputError):
        return row
    # A misspelt "tests" must not leave a draft to be verified without them.
    for key in row.keys() - types.keys():
        if near := get_close_matches(key, types.keys() - row.keys() - defaults.keys(), n=1, cutoff=0.85):
            return InputError(f"{key} is not an input of this graph. Did you mean {near[0]}?")
    typed = {name: _typed(value, types[name]) for name, value in row.items() if name in types and value is not None}
    try:
        return launch.adapt(defaults | typed)
    except InputError as error:
        return error


def _typed(value: Any, hint: Any) -> Any:
    """A CSV cell is text, even where the input is a list or an object."""
    container = get_origin(hint)
    if not isinstance(value, str) or container not in (list, dict):
        return value
    with suppress(ValueError):
        if isinstance(parsed := json.loads(value), container):
            return parsed
    return [line.strip() for line in value.splitlines() if line.strip()] if container is list else value


def _run(graph: Graph, row: Row | InputError) -> tuple[Report, int]:
    try:
        if isinstance(row, InputError):
            raise row
        report: Report = graph.invoke(row)["reflection"]
    except Exception as error:
        return _refusal(graph, one_line(error)), BAD_INPUT if isinstance(error, InputError) else UNVERIFIED
    return report, exit_code(report)


def _refusal(graph: Graph, error: str) -> Report:
    return {
        "status": "unverified",
        "stop_reason": "error",
        "output": "",
        "findings": [],
        "checks": [],
        "iterations": [],
        "best_iteration": None,
        "usage": no_usage(),
        "details": {},
        "warnings": [],
        "error": error,
        "graph": graph.get_name(),
        "task": "",
        "models": {},
        "run_id": str(uuid.uuid4()),
        "version": VERSION,
    }


def _show(label: str, report: Report, *, as_json: bool) -> None:
    line = f"error: {report['error']}" if report["error"] and not report["iterations"] else summary(report)
    say(f"{label}: {line}", "green" if report["status"] == "verified" else "yellow")
    put(json.dumps(report) if as_json else f"--- {label}: {report['status']} ---\n{report['output']}")
