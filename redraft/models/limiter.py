"""Lets the rows of a batch slow down together when a provider says so, and stop together when it will serve none."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from redraft.models.failures import Failure

PATIENCE = 300.0
"""Seconds for which a call that is told to slow down is tried again."""
FAILURES_IN_A_ROW = 20
"""After this many calls to one model have used up their retries, with no reply between them, it is down."""

FIRST_GAP = 0.05
WIDEN, NARROW = 1.3, 0.98
"""Their ratio sets the share of calls that are refused at a steady limit: about 1 in 14."""
PAUSE_SHARE = 0.1
"""While all is refused, each pause is this share of the time so far, so the end is noticed at most that late."""


class Pace:
    """The gap between the starts of calls to one model. A refusal widens it, and each call narrows it a little."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._gap = self._next_start = 0.0
        self._started = self._slowed_at = 0
        self._refused_since: float | None = None
        self.last_reply = clock()
        self.failures = 0

    def start(self) -> tuple[int, float]:
        """The number of the call, if it may start now. Otherwise 0, and the seconds until it should ask again."""
        with self._lock:
            if (now := self._clock()) < self._next_start:
                return 0, self._next_start - now
            self._started += 1
            self._next_start = now + self._gap
            self._gap *= NARROW
            return self._started, 0.0

    def refused(self, number: int) -> None:
        with self._lock:
            if number <= self._slowed_at:  # It was on its way before the last change, so it is no news.
                return
            now = self._clock()
            if self._refused_since is None or number > self._slowed_at + 1:
                self._gap, self._refused_since = max(FIRST_GAP, self._gap * WIDEN), now
            else:  # Nothing got through, which says nothing about the rate that will be allowed.
                self._gap = max(FIRST_GAP, self._gap / NARROW)
            self._slowed_at = self._started
            self._next_start = now + max(self._gap, (now - self._refused_since) * PAUSE_SHARE)

    def answered(self) -> None:
        self.last_reply, self.failures = self._clock(), 0


class Limiter:
    """One for each batch. Run each row inside `with limiter.row() as row:`, in the row's own thread or task."""

    def __init__(self, patience: float = PATIENCE) -> None:
        self.patience = patience
        self.fatal: str | None = None
        """Why no further row can succeed, such as a spent quota or a bad key. Once it is set, no call is sent."""
        self._paces: dict[Hashable, Pace] = {}

    @contextmanager
    def row(self) -> Iterator["RowCalls"]:
        token = CURRENT_ROW.set(row := RowCalls(self))
        try:
            yield row
        finally:
            CURRENT_ROW.reset(token)

    def pace(self, model: Hashable) -> Pace:
        return self._paces.setdefault(model, Pace())


@dataclass
class RowCalls:
    """How the model calls of one row went."""

    limiter: Limiter
    provider_error: str | None = None
    """Set if a call got no reply in the end, so that running the row again may give another result."""

    def failed(self, pace: Pace, failure: Failure, message: str) -> None:
        self.provider_error = message
        pace.failures += failure.transient
        silence = time.monotonic() - pace.last_reply + (failure.wait or 0)
        silent = failure.kind == "throttled" and silence >= self.limiter.patience
        if failure.kind == "fatal" or silent or pace.failures >= FAILURES_IN_A_ROW:
            self.limiter.fatal = self.limiter.fatal or message


CURRENT_ROW: ContextVar[RowCalls | None] = ContextVar("redraft_row", default=None)
