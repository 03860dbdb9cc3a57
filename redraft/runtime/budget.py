"""What a run has spent, and whether it may spend more."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from redraft.state.report import StopReason, Usage, add_usage, no_usage
from redraft.state.run import Stop
from redraft.state.settings import Settings


class Stopped(Exception):
    """The run cannot go on: a budget is spent, or the provider failed."""

    def __init__(self, reason: StopReason, error: str | None = None) -> None:
        self.halt: Stop = {"reason": reason, "error": error}


class Budget:
    """The account of one node. Its clock runs only inside nodes, so a wait for a person or a restart is free."""

    def __init__(self, settings: Settings, before: Usage, outer: "Budget | None" = None) -> None:
        self.settings = settings
        self._before = before
        self._outer = outer
        self._charged = no_usage()
        self._started = time.monotonic()
        self._lock = threading.Lock()

    def charge(self, usage: Usage) -> None:
        with self._lock:
            self._charged = add_usage(self._charged, usage)
            self._started -= usage["seconds"]  # A replayed reply takes the time that it first took.
        if self._outer:
            self._outer.charge(usage)

    def settle(self, usage: Usage) -> None:
        """Takes a subgraph's own account for this node's. After a resume, only that one is complete."""
        self._charged, self._started = {**usage, "seconds": 0.0}, time.monotonic() - usage["seconds"]

    def update(self) -> Usage:
        """What this node adds to the state's usage."""
        return {**self._charged, "seconds": self._before["seconds"] + time.monotonic() - self._started}

    def total(self) -> Usage:
        return add_usage(self._before, self.update())

    def seconds_left(self) -> float | None:
        if self._outer:
            return self._outer.seconds_left()
        allowed = self.settings["time_budget"]
        return None if allowed is None else max(0.0, allowed - self.total()["seconds"])

    def spent(self) -> StopReason | None:
        if self._outer:
            return self._outer.spent()
        total, tokens, cost = self.total(), self.settings["token_budget"], self.settings["cost_budget"]
        if self.seconds_left() == 0:
            return "time_budget"
        if tokens is not None and total["input_tokens"] + total["output_tokens"] >= tokens:
            return "token_budget"
        # A cost that cannot be told cannot be shown to be within the budget.
        if cost is not None and (total["cost"] is None or total["cost"] >= cost):
            return "cost_budget"
        return None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For getting a model ready: a download is not the run's work."""
        since, outer = time.monotonic(), self._outer
        try:
            if outer:
                with outer.paused():
                    yield
            else:
                yield
        finally:
            self._started = min(time.monotonic(), self._started + time.monotonic() - since)
