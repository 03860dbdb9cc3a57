"""What evaluation and calibration share: rows are worked on together, and one that cannot be used fails alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, TypeAlias, TypeVar

from typing_extensions import TypedDict

from redraft.errors import InputError, ProviderError
from redraft.graphs.compiled import Graph, loop_of
from redraft.models.failures import one_line
from redraft.models.limiter import Limiter
from redraft.models.role import Role
from redraft.runtime.roles import as_list
from redraft.state.report import Report
from redraft.state.validation import refuse_misspelt

T = TypeVar("T")
Row: TypeAlias = Mapping[str, Any]
Progress: TypeAlias = Callable[[str], object]

WORKERS = 4
MEASURED = {"store": None, "checkpointer": None, "escalate": False, "memory": False}
"""Options that a measurement overrides: lessons would carry over from case to case, and nobody is there to ask."""


class Skipped(TypedDict):
    row: int
    reason: str


def listed(rows: Iterable[Row | InputError]) -> list[Row | InputError]:
    found = [] if isinstance(rows, str | Mapping) else list(rows)
    if not found:
        raise InputError("There are no cases. Give a list of rows, each a dict of the graph's inputs.")
    return found


def inputs_in(row: Row, graph: Graph, *further: str) -> dict[str, Any]:
    """Only what the graph has an input for, so never the gold, nor the `further` keys."""
    recipe = loop_of(graph).recipe
    names = recipe.inputs.__annotations__
    refuse_misspelt(row.keys() - {"gold", *further}, names.keys() - recipe.defaults.keys(), known=names)
    return {name: value for name, value in row.items() if name in names and value is not None}


def run(graph: Graph, inputs: Row) -> Report:
    report: Report = graph.invoke(dict(inputs))["reflection"]
    if report["stop_reason"] == "error" and not report["iterations"]:
        raise ProviderError(report["error"])
    return report


def work_through(
    rows: Sequence[Row | InputError],
    work: Callable[[int, Row], T],
    *,
    workers: int,
    describe: Callable[[T], str],
    progress: Progress | None,
) -> tuple[list[T], list[Skipped]]:
    """The results in order, and the rows that gave none. If all rows fail, so does this."""
    if workers < 1:
        raise InputError(f"concurrency is {workers}. Give 1 or more.")
    done, failed = dict[int, T](), dict[int, Exception]()
    for number, result in _as_finished(rows, work, workers):
        if isinstance(result, Exception):
            failed[number] = result
        else:
            done[number] = result
        if progress:
            outcome = f"left out: {one_line(result)}" if isinstance(result, Exception) else describe(result)
            progress(f"[{len(done) + len(failed)}/{len(rows)}] row {number}: {outcome}")
    if not done:
        number = min(failed, key=lambda number: (not isinstance(failed[number], ProviderError), number))
        kind = ProviderError if isinstance(failed[number], ProviderError) else InputError
        raise kind(f"No row could be used. Row {number}: {one_line(failed[number])}") from failed[number]
    skipped = [Skipped(row=number, reason=one_line(failed[number])) for number in sorted(failed)]
    return [done[number] for number in sorted(done)], skipped


def _as_finished(
    rows: Sequence[Row | InputError], work: Callable[[int, Row], T], workers: int
) -> Iterator[tuple[int, T | Exception]]:
    limiter = Limiter()

    def attempt(number: int) -> tuple[int, T | Exception]:
        row = rows[number - 1]
        if not isinstance(row, Mapping):
            return number, row if isinstance(row, InputError) else InputError("It is not a dict of inputs.")
        try:
            with limiter.row():
                return number, work(number, row)
        except Exception as error:
            return number, error

    # Its threads are daemons, so Ctrl-C does not wait for the calls in flight.
    with ThreadPool(workers) as pool:
        yield from pool.imap_unordered(attempt, range(1, len(rows) + 1))


def default_workers(producer: Role, options: Mapping[str, Any]) -> int:
    """Calls to the embedded engine would queue, and the wait would be counted as latency."""
    roles = [
        producer,
        *(role for name in ("critic", "reviser", "second_opinion") for role in as_list(options.get(name))),
    ]
    return 1 if any(getattr(role.model, "embedded", False) for role in roles) else WORKERS
