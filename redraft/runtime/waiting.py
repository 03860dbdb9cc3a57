"""Two ways to wait, so that each node is written once and serves both `invoke` and `ainvoke`.

Nodes are coroutines. Under `invoke` they wait with `Blocking`, which never suspends, so `finish` can run one to
its end with no event loop. A model's synchronous client is then used, as its owner would expect.
"""

import asyncio
import contextvars
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent import futures
from functools import partial
from typing import Any, TypeVar

from langchain_core.runnables import Runnable

T = TypeVar("T")


class Expired(Exception):
    """The wait ran out. Distinct from a `TimeoutError` that the work itself raises."""


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    raise RuntimeError("A node suspended under invoke. It may await only its NodeContext.")


class Blocking:
    async def call(self, function: Callable[[], Any], timeout: float | None) -> Any:
        def to_the_end() -> Any:
            result = function()
            if not inspect.isawaitable(result):
                return result
            # In a thread, because a notebook's own loop may be running in this one.
            return in_thread(lambda: asyncio.run(_within(result, timeout))).result()

        if timeout is None:
            return to_the_end()
        work = in_thread(to_the_end)
        if not futures.wait([work], timeout).done:
            raise Expired
        return work.result()

    async def invoke(self, runnable: Runnable[Any, Any], value: Any, timeout: float | None, **given: Any) -> Any:
        return await self.call(partial(runnable.invoke, value, **given), timeout)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def gather(self, work: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
        return [result.result() for result in [in_thread(partial(finish, each)) for each in work]]


class Awaiting:
    async def call(self, function: Callable[[], Any], timeout: float | None) -> Any:
        async def to_the_end() -> Any:
            native = inspect.iscoroutinefunction(function)
            result = function() if native else await asyncio.wrap_future(in_thread(function))
            return await result if inspect.isawaitable(result) else result

        return await _within(to_the_end(), timeout)

    async def invoke(self, runnable: Runnable[Any, Any], value: Any, timeout: float | None, **given: Any) -> Any:
        return await _within(runnable.ainvoke(value, **given), timeout)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def gather(self, work: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
        return await asyncio.gather(*work)


async def _within(work: Awaitable[T], timeout: float | None) -> T:
    try:
        async with asyncio.timeout(timeout) as limit:
            return await work
    except TimeoutError:
        if limit.expired():
            raise Expired from None
        raise


def in_thread(function: Callable[[], T]) -> futures.Future[T]:
    """A daemon thread, not a pool: work that hangs must hold up neither other runs nor the process's exit."""
    future: futures.Future[T] = futures.Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function())
        except (StopIteration, SystemExit) as error:  # Neither may cross a coroutine or an event loop.
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return future
