"""Lets synchronous code use any store."""

import asyncio
from typing import Any

from langgraph.store.base import BaseStore, Op

from redraft.memory.shelf import Shelf


def shelf_in(store: BaseStore, user: str, graph: str, loop: asyncio.AbstractEventLoop | None = None) -> Shelf:
    """`loop`, running in another thread, is where a store with only async methods does its work."""

    def batch(ops: list[Op]) -> list[Any]:
        try:
            return store.batch(ops)
        except NotImplementedError:
            work = store.abatch(ops)
            return asyncio.run_coroutine_threadsafe(work, loop).result() if loop else asyncio.run(work)

    return Shelf(batch, user, graph, (store.ttl_config or {}).get("default_ttl"))
