"""Tries a model call again when that may help: within the run's time budget, and at the pace of its batch."""

from collections.abc import Awaitable, Callable

from langgraph.errors import GraphBubbleUp
from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential_jitter

from redraft.models.failures import Failure, classify, one_line
from redraft.models.limiter import CURRENT_ROW, Pace
from redraft.models.model import Model
from redraft.models.request import Reply
from redraft.runtime.budget import Budget, Stopped
from redraft.runtime.waiting import Expired

ATTEMPTS = 3
LONGEST_WAIT = 60.0
BACKOFF = wait_exponential_jitter(initial=0.5, jitter=0.5, max=4)


class Retries:
    """The attempts at one request."""

    def __init__(self, role: str, model: Model, budget: Budget, sleep: Callable[[float], Awaitable[None]]) -> None:
        self._role, self._model, self._budget, self._sleep = role, model, budget, sleep
        self._row = CURRENT_ROW.get()
        self._pace = self._row.limiter.pace(model.limit_key) if self._row else Pace()
        self._failure = Failure("request")
        self._counted = 0

    async def run(self, attempt: Callable[[], Awaitable[Reply]]) -> Reply:
        """Raises `Stopped` when there will be no reply."""
        # Tenacity only says how long to wait: its async form would cost every call a tenth of a millisecond.
        waits: list[float] = []
        retrying = Retrying(waits.append, self._stop, self._delay, retry_if_exception(self._may_help), reraise=True)
        try:
            for trying in retrying:
                if waits:
                    await self._wait(waits.pop())
                with trying:
                    reply = await self._paced(attempt)
        except (Stopped, GraphBubbleUp):
            raise
        except Exception as error:
            cause = f"gave no reply in {error}." if isinstance(error, Expired) else f"failed: {self._line(error)}"
            message = f"The {self._role} ({self._model.name}) {cause}"
            if self._row:
                self._row.failed(self._pace, self._failure, message)
            raise Stopped("error", message) from None
        return reply

    async def _paced(self, attempt: Callable[[], Awaitable[Reply]]) -> Reply:
        if reason := self._budget.spent():
            raise Stopped(reason)
        number = await self._turn()
        try:
            reply = await attempt()
        except Exception as error:
            self._failure = classify(error)
            self._counted += not self._queued()
            if self._queued():
                self._pace.refused(number)
            raise
        self._pace.answered()
        return reply

    async def _turn(self) -> int:
        while True:
            if self._row and (fatal := self._row.limiter.fatal):
                self._row.provider_error = fatal
                raise Stopped("error", fatal)
            number, seconds = self._pace.start()
            if number:
                return number
            with self._budget.paused():
                await self._sleep(seconds)

    def _line(self, error: BaseException) -> str:
        return one_line(error, self._model.secrets)

    def _queued(self) -> bool:
        """In a batch, "slow down" is caused by the other rows, so it uses neither this row's attempts nor its time."""
        return self._row is not None and self._failure.kind == "throttled"

    def _may_help(self, error: BaseException) -> bool:
        ours = isinstance(error, Exception) and not isinstance(error, Stopped | GraphBubbleUp)
        return ours and self._model.retried and self._failure.transient

    def _delay(self, state: RetryCallState) -> float:
        if self._failure.wait is not None:
            return self._failure.wait
        return 0.0 if self._queued() else BACKOFF(state)

    def _stop(self, state: RetryCallState) -> bool:
        if self._row and self._queued():
            return (state.seconds_since_start or 0) + state.upcoming_sleep >= self._row.limiter.patience
        if self._counted >= ATTEMPTS or state.upcoming_sleep > LONGEST_WAIT:
            return True
        if (left := self._budget.seconds_left()) is not None and state.upcoming_sleep >= left:
            assert state.outcome
            message = f"No time to retry: {self._line(state.outcome.exception() or Expired())}"
            if self._row:
                self._row.provider_error = message
            raise Stopped("time_budget", message)
        return False

    async def _wait(self, seconds: float) -> None:
        if not self._queued():
            return await self._sleep(seconds)
        with self._budget.paused():
            return await self._sleep(seconds)
