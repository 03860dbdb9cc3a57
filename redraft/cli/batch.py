"""Runs a file of rows concurrently, and prints their results in order. A bad row fails alone."""

import ast
import json
import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from redraft.cli.progress import exit_code, summary
from redraft.cli.terminal import BAD_INPUT, INTERRUPTED, UNVERIFIED, put, say
from redraft.errors import InputError
from redraft.files import read_rows
from redraft.graphs.compiled import Graph, loop_of, report_so_far
from redraft.graphs.launch import Launch, Row, shallow
from redraft.models.failures import one_line
from redraft.state.report import VERSION, Report, no_usage
from redraft.state.validation import refuse_misspelt


def run_batch(
    path: Path, launch: Launch, create: Callable[[], Graph], defaults: Row, *, workers: int, as_json: bool
) -> int:
    types = input_types(create())
    rows = [as_inputs(row, defaults, types, launch) for row in read_batch(path, types)]
    graph = create()

    codes: list[int] = []
    unprinted: dict[int, Callable[[], Report]] = {}

    def run(numbered: tuple[int, Row | InputError]) -> tuple[Report, int]:
        number, row = numbered
        report, code = _run(graph, row, lambda state: unprinted.update({number: partial(report_so_far, graph, state)}))
        unprinted[number] = lambda: report
        return report, code

    try:
        # Its threads are daemons, so Ctrl-C does not wait for the calls in flight.
        with ThreadPool(workers) as pool:
            for number, (report, code) in enumerate(pool.imap(run, enumerate(rows, 1)), 1):
                _show(f"row {number} of {len(rows)}", report, as_json=as_json)
                codes.append(code)
                del unprinted[number]
    except KeyboardInterrupt:
        begun = dict(unprinted)
        for number in range(len(codes) + 1, max(begun, default=0) + 1):
            report = begun[number]() if number in begun else _refusal(graph, "Interrupted.")
            _show(f"row {number} of {len(rows)}", report, as_json=as_json)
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
    typed = {
        name: typed_value(value, types[name]) for name, value in row.items() if name in types and value is not None
    }
    for name in launch.separated:
        if isinstance(cell := row.get(name), str) and typed.get(name) == [cell.strip()]:
            typed[name] = [item.strip() for item in re.split(r"[;|]|,(?!\d)", cell) if item.strip()]
    try:
        refuse_misspelt(row.keys(), types.keys() - defaults.keys(), known=types)
        return launch.adapt(defaults | shallow(typed))
    except InputError as error:
        return error


def typed_value(value: Any, hint: Any) -> Any:
    """A CSV cell is text, even where the input is a list or an object."""
    container = get_origin(hint)
    if not isinstance(value, str) or container not in (list, dict):
        return value
    # pandas writes a list as Python does, and as one item it would ban or require nothing that was meant.
    for parse in (json.loads, ast.literal_eval) if value.lstrip().startswith(("[", "{")) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(parsed := parse(value), container):
                return parsed
    return [line.strip() for line in value.splitlines() if line.strip()] if container is list else value


def _run(graph: Graph, row: Row | InputError, keep: Callable[[Row], None]) -> tuple[Report, int]:
    """`keep` gets the state after each step, since a batch has no checkpoint for Ctrl-C to read a draft from."""
    try:
        if isinstance(row, InputError):
            raise row
        for state in graph.stream(row, stream_mode="values"):
            if "run" in state:
                keep(state)
        report: Report = state["reflection"]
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
        "caveats": [],
        "error": error,
        "graph": graph.get_name(),
        "recipe": loop_of(graph).recipe.name,
        "task": "",
        "models": {},
        "run_id": str(uuid.uuid4()),
        "version": VERSION,
    }


def _show(label: str, report: Report, *, as_json: bool) -> None:
    line = f"error: {report['error']}" if report["error"] and not report["iterations"] else summary(report)
    say(f"{label}: {line}", "green" if report["status"] == "verified" else "yellow")
    put(json.dumps(report) if as_json else f"--- {label}: {report['status']} ---\n{report['output']}")
