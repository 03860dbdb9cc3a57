"""A node's way to the store: as the right user, off the event loop, and for a bounded time."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, cast

from redraft.memory import Memory
from redraft.memory.shelf import Shelf
from redraft.memory.stores import shelf_in
from redraft.models.failures import one_line
from redraft.runtime.step import Step
from redraft.runtime.waiting import Expired

T = TypeVar("T")


class StoreFailed(Exception):
    pass


async def with_store(step: Step, work: Callable[[Shelf, Memory], T], seconds: float) -> T:
    store, server, memory = step.runtime.store, step.runtime.server_info, step.loop.memory or Memory()
    assert store is not None
    try:
        # Only a server's own authentication sets this. A caller's config cannot.
        identity = server.user.identity if server and server.user is not None else None
        shelf = shelf_in(store, str(identity or memory.user), step.loop.recipe.name, _running_loop())
        return cast(T, await step.unmetered(lambda: work(shelf, memory), seconds))
    except Expired:
        raise StoreFailed(f"the store gave no answer in {seconds:.2g} s.") from None
    except Exception as error:
        raise StoreFailed(f"the store failed ({one_line(error)}).") from error


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
