"""A node's way to the store: as the right user, off the event loop, and for a bounded time."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, cast

from redraft.memory import Memory
from redraft.memory.record_store import RecordStore
from redraft.memory.stores import record_store_in
from redraft.models.failures import one_line
from redraft.runtime.node import NodeContext
from redraft.runtime.waiting import Expired

T = TypeVar("T")


class StoreFailed(Exception):
    pass


async def with_store(node: NodeContext, work: Callable[[RecordStore, Memory], T], seconds: float) -> T:
    store, server, memory = node.runtime.store, node.runtime.server_info, node.loop.memory or Memory()
    assert store is not None
    try:
        # Only a server's own authentication sets this. A caller's config cannot.
        identity = server.user.identity if server and server.user is not None else None
        record_store = record_store_in(store, str(identity or memory.user), node.loop.name, _running_loop())
        return cast(T, await node.unmetered(lambda: work(record_store, memory), seconds))
    except Expired:
        raise StoreFailed(f"the store gave no answer in {seconds:.2g} s.") from None
    except Exception as error:
        raise StoreFailed(f"the store failed ({one_line(error)}).") from error


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
