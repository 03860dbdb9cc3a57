"""Runs one graph on many inputs at once, for a batch and for `check`."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool

from redraft.cli.progress import exit_code
from redraft.cli.terminal import BAD_INPUT, UNVERIFIED
from redraft.errors import InputError
from redraft.graphs.compiled import Graph, loop_of, report_so_far
from redraft.graphs.launch import Row
from redraft.models.failures import one_line
from redraft.models.limiter import Limiter
from redraft.models.role import as_model, as_role
from redraft.state.report import VERSION, Report, no_usage

CONCURRENCY = 4


@dataclass(frozen=True)
class Finished:
    number: int
    report: Report
    code: int
    """The exit code that this run would have alone."""
    provider_error: str | None = None
    """Set if one of its calls got no reply."""


class Pool:
    def __init__(self, graph: Graph, workers: int | None, *, through_outage: bool = False) -> None:
        """With `through_outage`, runs still start once no call can succeed, for the sake of their objective checks."""
        self._through_outage = through_outage
        producer = as_role(loop_of(graph).given_producer).model
        self._graph = graph
        self._workers = workers or (1 if producer and as_model(producer).embedded else CONCURRENCY)
        self._states: dict[int, Row] = {}
        self._limiter = Limiter()
        self._stopped: str | None = None

    @property
    def stopped(self) -> str | None:
        """Why no more runs are started, such as a spent quota."""
        return self._stopped or (None if self._through_outage else self._limiter.fatal)

    def run(
        self, rows: Mapping[int, Row | InputError], keep: Callable[[Finished], None] = lambda _: None
    ) -> Iterator[Finished]:
        """Yields each run as it ends. `keep` gets it first, in the run's own thread, which no slow reader holds up."""

        def one(number: int) -> Finished | None:
            if self.stopped:
                return None
            with self._limiter.row() as calls:
                finished = Finished(number, *self._one(number, rows[number]), calls.provider_error)
            keep(finished)
            self._states.pop(number, None)
            return finished

        # Its threads are daemons, so Ctrl-C does not wait for the calls in flight.
        with ThreadPool(self._workers) as pool:
            yield from filter(None, pool.imap_unordered(one, rows))

    def stop(self, reason: str) -> None:
        """The runs that have begun go on to their end."""
        self._stopped = self._stopped or reason

    def in_flight(self) -> dict[int, Report]:
        """The report so far of each run that has begun and not ended."""
        return {number: report_so_far(self._graph, state) for number, state in dict(self._states).items()}

    def _one(self, number: int, row: Row | InputError) -> tuple[Report, int]:
        try:
            if isinstance(row, InputError):
                raise row
            for state in self._graph.stream(row, stream_mode="values"):
                if "run" in state:
                    self._states[number] = state
            return state["reflection"], exit_code(state["reflection"])
        except Exception as error:
            code = BAD_INPUT if isinstance(error, InputError) else UNVERIFIED
            return failed_report(self._graph, one_line(error)), code


def failed_report(graph: Graph, error: str) -> Report:
    return {
        "status": "unverified",
        "stop_reason": "error",
        "output": "",
        "value": None,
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
