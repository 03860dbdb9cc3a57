"""A LangGraph server's store, over HTTP."""

import asyncio
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import httpx
from langgraph.store.base import BaseStore, GetOp, Item, Op, PutOp, Result, SearchOp
from langgraph_sdk import get_sync_client

from redraft.errors import InputError

SECONDS = 60


class RemoteStore(BaseStore):
    """As much of a store as a `Journal` uses. With a key, the server reads the user `local` as the key's owner."""

    def __init__(self, url: str, api_key: str | None) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise InputError("That is not a server's URL. Give one such as http://127.0.0.1:2024.")
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise InputError("The API key holds a character that a header cannot. Check how it was copied.")
        self._name = f"{address.scheme}://{address.netloc.decode()}"
        # With no key given, the client would send one that was meant for LangSmith.
        self._store = get_sync_client(url=url, api_key=api_key or None, timeout=SECONDS).store

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        try:
            return [self._run(op) for op in ops]
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            advice = "Set REDRAFT_API_KEY to your key." if status in (401, 403) else "Check the URL and its log."
            raise InputError(f"The server at {self._name} answered {status}. {advice}") from None
        except httpx.HTTPError as error:
            raise InputError(f"{self._name} cannot be reached ({type(error).__name__}). Check the URL.") from None
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{self._name} does not answer as a LangGraph server does. Check the URL.") from None

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _run(self, op: Op) -> Any:
        if isinstance(op, GetOp):
            return self._get(op)
        if isinstance(op, PutOp) and op.value is None:
            return self._store.delete_item(op.namespace, op.key)
        if isinstance(op, PutOp):
            return self._store.put_item(op.namespace, op.key, op.value or {}, index=False)
        if isinstance(op, SearchOp):
            found = self._store.search_items(op.namespace_prefix, limit=op.limit, offset=op.offset)
            return [_item(item, op.namespace_prefix) for item in found["items"]]
        [(_, prefix)] = op.match_conditions or ()
        listed = self._store.list_namespaces(list(prefix), max_depth=op.max_depth, limit=op.limit)
        return [_as_asked(namespace, prefix) for namespace in listed["namespaces"]]

    def _get(self, op: GetOp) -> Item | None:
        try:
            found = self._store.get_item(op.namespace, op.key)
        except httpx.HTTPStatusError as error:
            if error.response.status_code == 404:  # Aegra's answer, where LangGraph's is null.
                return None
            raise
        return _item(found, op.namespace) if found else None


def _item(found: Any, asked: tuple[str, ...]) -> Item:
    namespace, now = _as_asked(found["namespace"], asked), datetime.now(UTC)
    return Item(value=found["value"], key=found["key"], namespace=namespace, created_at=now, updated_at=now)


def _as_asked(namespace: list[str], asked: tuple[str, ...]) -> tuple[str, ...]:
    """The server answers with the user's real name."""
    return *asked[:2], *namespace[2:]
