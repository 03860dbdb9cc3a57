"""Runs a file of rows concurrently, and prints their results in order. A bad row fails alone."""

import json
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from redraft.cli.options import RunOptions, without_a_person
from redraft.cli.pool import Finished, Pool, failed_report
from redraft.cli.progress import caveats, exit_code, summary
from redraft.cli.results import KEPT_KEYS, Results, digest
from redraft.cli.rows import as_inputs, input_types, read_batch
from redraft.cli.terminal import BAD_INPUT, INTERRUPTED, PROVIDER_FAILED, UNVERIFIED, OutputError, put, say
from redraft.config.setup import Setup
from redraft.errors import InputError
from redraft.graphs.compiled import Graph
from redraft.graphs.launch import Row, without_password
from redraft.memory.local import cli_options
from redraft.models.role import Role
from redraft.runtime.roles import as_list
from redraft.state.report import Report

STANDARDS = ("criteria", "checks", "target_score", "quorum")
"""The options that change what "verified" means, as the number of judges does. A new model or budget does not."""


def run_batch(path: Path, setup: Setup, choices: Row, defaults: Row, options: RunOptions) -> int:
    chosen = without_a_person(setup.chosen(choices))
    producer, given = setup.resolved(chosen)
    create = partial(setup.launch.create, producer, **cli_options() | given)
    types = input_types(create())
    rows = {n: as_inputs(row, defaults, types, setup.launch) for n, row in enumerate(read_batch(path, types), 1)}
    graph = create()  # Again, now that the command has seen every row.

    digests = _digests(rows, setup, chosen, defaults) if options.results else {}
    with Results.opened(options.results, digests) if options.results else nullcontext() as results:
        return _Batch(graph, len(rows), results, options).run(rows)


def _digests(rows: dict[int, Row | InputError], setup: Setup, chosen: Row, defaults: Row) -> dict[int, str]:
    arguments = {name: without_password(value) for name, value in setup.arguments.items() if value is not None}
    standards = {name: chosen.get(name) for name in STANDARDS}
    critics = [role for role in as_list(chosen.get("critic", Role())) if role.model != "none"]
    judges = len(critics), len(as_list(chosen.get("second_opinion")))
    common = digest([setup.name, arguments, standards, judges, defaults])

    def own(row: Row | InputError) -> Row | str:
        return str(row) if isinstance(row, InputError) else {k: v for k, v in row.items() if v != defaults.get(k)}

    return {number: digest([common, own(row)]) for number, row in rows.items()}


class _Batch:
    def __init__(self, graph: Graph, size: int, results: Results | None, options: RunOptions) -> None:
        self._graph, self._size, self._results, self._options = graph, size, results, options
        self._pool = Pool(graph, options.concurrency)
        self._earlier = results.finished if results else {}
        self._waiting: dict[int, Finished] = {}
        """Rows that have ended, until all before them are printed."""
        self._codes: dict[int, int] = {}
        """Of the rows that are printed."""
        self._ended, self._cost, self._unpriced, self._tokens = len(self._earlier), 0.0, False, 0
        self._unwritable = False

    def run(self, rows: dict[int, Row | InputError]) -> int:
        if self._earlier:
            say(f"{len(self._earlier):,} of {self._size:,} rows are already in {self._options.results}", "dim")
        if self._results and self._results.changed:
            say(f"note: {self._results.changed:,} rows, or their rules, have changed and are run again.", "yellow")
        try:
            for finished in self._pool.run({n: row for n, row in rows.items() if n not in self._earlier}, self._keep):
                self._show_progress(finished)
                while self._print(len(self._codes) + 1):
                    pass
        except KeyboardInterrupt:
            self._pool.stop("Interrupted.")
            self._print_all_that_began()
            say(f"Interrupted after {self._ended} of {self._size} rows. {self._next_step()}")
            return INTERRUPTED
        except OutputError:
            self._pool.stop("The output cannot be written.")
            raise
        self._print_each(rows)
        codes = list(self._codes.values())
        say(f"{codes.count(0)} of {self._size} verified. {self._spent()}", "bold")
        if self._pool.stopped:
            left = self._size - len(codes)
            say(f"error: the batch stopped, with {left:,} rows not begun: {self._pool.stopped}", "red")
            say(self._next_step())
            return BAD_INPUT if self._unwritable else PROVIDER_FAILED
        return codes[0] if len(set(codes)) == 1 else UNVERIFIED

    def _keep(self, finished: Finished) -> None:
        try:
            if self._results:
                self._results.append(finished.number, {**finished.report, "provider_error": finished.provider_error})
        except OutputError as error:
            self._unwritable = True
            self._pool.stop(str(error))
        self._waiting[finished.number] = finished

    def _show_progress(self, finished: Finished) -> None:
        report, usage = finished.report, finished.report["usage"]
        self._ended += 1
        self._cost += usage["cost"] or 0
        self._unpriced |= usage["cost"] is None
        self._tokens += usage["input_tokens"] + usage["output_tokens"]
        line = summary(report) if report["iterations"] or not report["error"] else ""
        line = "; ".join(filter(None, [line, report["error"] and f"error: {report['error']}"]))
        so_far = f"[{self._ended}/{self._size} done, {self._spent()}]"
        style = "green" if report["status"] == "verified" else "yellow"
        say(f"row {finished.number} of {self._size}: {line} {so_far}", style)
        for caveat in caveats(report):
            say(f"  note: {caveat}", "yellow")

    def _spent(self) -> str:
        cost = f", {'at least ' * self._unpriced}${self._cost:.4f}" if self._cost else ""
        return f"{self._tokens:,} tokens{cost}"

    def _print(self, number: int) -> bool:
        """Prints the row, if it has ended."""
        if finished := self._waiting.get(number):
            report, code = finished.report, finished.code
        elif self._results and number in self._earlier:
            code = exit_code(report := self._results.report(number))
        else:
            return False
        self._put(number, report)
        self._codes[number] = code
        self._waiting.pop(number, None)
        return True

    def _print_each(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if number not in self._codes:
                self._print(number)

    def _print_all_that_began(self) -> None:
        in_flight = self._pool.in_flight()
        last = max([*in_flight, *self._waiting.copy(), *self._earlier], default=0)
        for number in range(1, last + 1):
            if number not in self._codes and not self._print(number):
                self._put(number, in_flight.get(number) or failed_report(self._graph, "Interrupted."))

    def _put(self, number: int, report: Report) -> None:
        if self._options.json:
            put(json.dumps({name: value for name, value in report.items() if name not in KEPT_KEYS} | {"row": number}))
        else:
            put(f"--- row {number} of {self._size}: {report['status']} ---\n{report['output']}")

    def _next_step(self) -> str:
        if self._results:
            return "The same command does the rest."
        return "With --results FILE, a second run does only the rows that the first did not finish."
