"""Lets synchronous code use any store."""

import asyncio
from typing import Any

from langgraph.store.base import BaseStore, Op

from redraft.memory.record_store import RecordStore


def record_store_in(
    store: BaseStore, user: str, graph: str, loop: asyncio.AbstractEventLoop | None = None
) -> RecordStore:
    """`loop`, running in another thread, is where a store with only async methods does its work."""

    def batch(ops: list[Op]) -> list[Any]:
        try:
            return store.batch(ops)
        except NotImplementedError:
            work = store.abatch(ops)
            return asyncio.run_coroutine_threadsafe(work, loop).result() if loop else asyncio.run(work)

    return RecordStore(batch, user, graph, (store.ttl_config or {}).get("default_ttl"))
