"""One user's records for one graph, under the namespaces `("redraft", user, kind, graph)`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from langgraph.store.base import GetOp, Item, ListNamespacesOp, MatchCondition, Op, PutOp, SearchOp

from redraft.errors import InputError
from redraft.memory.records import Kind, R
from redraft.state.validation import validated

ROOT = "redraft"
BATCH = 1000
Batch = Callable[[list[Op]], list[Any]]
"""A store's `batch`, which is all that memory needs of it."""


def label(name: str) -> str:
    """A name as a namespace label. Stores forbid dots, and some read `%` and `*` as wildcards."""
    return re.sub(r"[^A-Za-z0-9_@-]", lambda match: "~" + match[0].encode(errors="surrogatepass").hex("~"), name)


def name_in(text: str) -> str:
    """The inverse of `label`."""
    return re.sub(
        r"(?:~[0-9a-f]{2})+", lambda match: bytes.fromhex(match[0].replace("~", "")).decode(errors="replace"), text
    )


def names_under(batch: Batch, prefix: tuple[str, ...], depth: int) -> list[str]:
    """The names at one depth of the namespaces that start with `prefix`."""
    found = batch([ListNamespacesOp((MatchCondition("prefix", prefix),), depth, limit=BATCH)])[0]
    return sorted({name_in(path[-1]) for path in found if len(path) == depth and tuple(path[: len(prefix)]) == prefix})


@dataclass(frozen=True)
class RecordStore:
    """A server lets users write to their own namespaces, so a record that does not fit its type is passed over."""

    batch: Batch
    user: str
    graph: str
    ttl: float | None = None
    """The store's own default, in minutes, which its `batch` does not apply."""

    def get(self, kind: Kind[R], keys: Iterable[str]) -> dict[str, R]:
        ops: list[Op] = [GetOp(self._namespace(kind), key, refresh_ttl=False) for key in keys]
        return _valid(kind, filter(None, self._in_batches(ops)))

    def read(self, kind: Kind[R]) -> dict[str, R]:
        return _valid(kind, self._items(kind))

    def keys(self, kind: Kind[R]) -> list[str]:
        """Those of unreadable records too."""
        return [item.key for item in self._items(kind)]

    def holds(self, kind: Kind[R], at_least: int) -> bool:
        return bool(self._search(kind, 1, at_least - 1))

    def put(self, kind: Kind[R], records: Mapping[str, R]) -> None:
        self._in_batches([self.put_op(kind, key, record) for key, record in records.items()])

    def put_op(self, kind: Kind[R], key: str, record: R) -> Op:
        # Not indexed: a store with embeddings would send the text to its provider.
        return PutOp(self._namespace(kind), key, dict(record), index=False, ttl=self.ttl)

    def delete(self, kind: Kind[R], keys: Iterable[str]) -> None:
        self._in_batches([PutOp(self._namespace(kind), key, None) for key in keys])

    def _namespace(self, kind: Kind[R]) -> tuple[str, ...]:
        return ROOT, label(self.user), kind.name, label(self.graph)

    def _search(self, kind: Kind[R], limit: int, offset: int) -> list[Item]:
        return list(self.batch([SearchOp(self._namespace(kind), None, limit, offset, refresh_ttl=False)])[0])

    def _items(self, kind: Kind[R]) -> Iterator[Item]:
        namespace = self._namespace(kind)
        for offset in count(0, BATCH):
            items = self._search(kind, BATCH, offset)
            # Some stores match a prefix by its letters, so that "code" finds "code2", and take "_" for any letter.
            yield from (item for item in items if tuple(item.namespace) == namespace)
            if len(items) < BATCH:
                return

    def _in_batches(self, ops: list[Op]) -> list[Any]:
        return [result for start in range(0, len(ops), BATCH) for result in self.batch(ops[start : start + BATCH])]


def _valid(kind: Kind[R], items: Iterable[Item]) -> dict[str, R]:
    records = {}
    for item in items:
        with suppress(InputError):
            records[item.key] = validated(kind.schema, item.value)
    return records
