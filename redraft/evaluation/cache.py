"""Model replies, kept by request and sample number. Strategies share drafts through it, and a killed run resumes."""

import hashlib
import json
import os
import re
import sqlite3
import threading
import time
from collections.abc import Hashable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.load import dumpd
from langchain_core.runnables import RunnableLambda

from redraft.errors import InputError
from redraft.models.model import Call, ChatModel, Model
from redraft.models.providers import default_spec
from redraft.models.request import Reply, Request
from redraft.models.role import ModelLike, Role, as_role
from redraft.models.spec import ModelSpec, as_spec
from redraft.runtime.options import Options
from redraft.runtime.roles import as_list, panel_in
from redraft.state.report import Usage

BUSY_SECONDS = 30
ENVIRONMENT = {
    "openai": ("OPENAI_BASE_URL",),
    "azure_openai": ("AZURE_OPENAI_ENDPOINT",),
    "ollama": ("OLLAMA_HOST",),
    "local": ("REDRAFT_LOCAL_REPLY_TOKENS", "REDRAFT_LOCAL_WINDOW"),
}
"""What changes the replies of a model without changing its spec."""


class Replies:
    """With no path, they last as long as this object. Requests are stored only as hashes."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.asked = self.replayed = 0
        self._lock = threading.Lock()
        try:
            if path is not None:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                Path(path).touch(0o600)
            self._db = sqlite3.connect(path or ":memory:", BUSY_SECONDS, check_same_thread=False, isolation_level=None)
            self._db.execute("CREATE TABLE IF NOT EXISTS replies_v1 (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The cache {path} cannot be used ({error}). Delete it, or name another file.") from None

    def get(self, key: str) -> Reply | None:
        with self._lock:
            found = self._db.execute("SELECT reply FROM replies_v1 WHERE key = ?", (key,)).fetchone()
            self.replayed += bool(found)
        return Reply(**json.loads(found[0])) if found else None

    def put(self, key: str, reply: Reply) -> None:
        with self._lock:
            self.asked += 1
            self._db.execute(
                "INSERT OR IGNORE INTO replies_v1 VALUES (?, ?)",
                (key, json.dumps(asdict(replace(reply, message=None)))),
            )

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def serving(self, producer: Role | ModelLike | None, options: Mapping[str, Any]) -> tuple[Role, dict[str, Any]]:
        """A factory's arguments, with each model behind this cache."""
        author, roles = as_role(producer), dict(options)
        roles["critic"] = panel_in(cast(Options, options)) or None
        for name in filter(roles.get, ("critic", "second_opinion")):
            roles[name] = [self._behind(role) for role in as_list(roles[name])]
        if roles.get("reviser"):
            roles["reviser"] = self._behind(as_role(roles["reviser"]))
        return self._behind(replace(author, model=default_spec() if author.model is None else author.model)), roles

    def _behind(self, role: Role) -> Role:
        """A chain or an agent may act on the world, so it always runs."""
        source = role.model
        if isinstance(source, str | ModelSpec | BaseChatModel) and source != "none":
            return replace(role, model=_Cached(source, self))
        return role


def _identity(source: str | ModelSpec | BaseChatModel) -> list[Any]:
    """All about a model that decides its replies."""
    if isinstance(source, BaseChatModel):
        described = dumpd(source) if source.is_lc_serializable() else source.asdict()
        # An object with no serial form is described by its repr, whose address differs in each process.
        return [re.sub(r" at 0x\w+", "", json.dumps(described, sort_keys=True, default=repr))]
    spec = as_spec(source)
    own = [spec.base_url, json.dumps(dict(spec.settings), sort_keys=True, default=repr), repr(spec.price)]
    environment = map(os.environ.get, ENVIRONMENT.get(str(spec).partition(":")[0], ()))
    return [str(spec), *environment, *(own if spec.base_url or spec.settings or spec.price else ())]


class _Cached(Model):
    loaded = False

    def __init__(self, source: str | ModelSpec | BaseChatModel, replies: Replies) -> None:
        self._model = model = ChatModel(source)
        self._replies = replies
        self.name, self.timeout, self.retried, self.embedded = model.name, model.timeout, model.retried, model.embedded
        self.small, self.secrets = model.small, model.secrets
        self._identity = _identity(source)

    @property
    def limit_key(self) -> Hashable:
        return self._model.limit_key

    def load(self) -> None:
        self._model.load()
        self.name, self.loaded = self._model.name, True

    def has_price(self) -> bool:
        return self._model.has_price()

    def call(self, request: Request, temperature: float | None) -> Call:
        asked: list[Any] = [request.turns, request.schema, request.language, request.sample, temperature]
        asked += [request.tools] if request.tools else []
        asked += [request.attachments] if request.attachments else []
        described = json.dumps([self._identity, self.name, asked], sort_keys=True)
        key = hashlib.sha256(described.encode()).hexdigest()
        if kept := self._replies.get(key):
            return Call(RunnableLambda(lambda _: kept), None, lambda reply: reply)
        call, started = self._model.call(request, temperature), time.monotonic()

        def read(result: Any) -> Reply:
            reply = call.read(result)
            # The budget charges a reply's seconds, so only the copy for replay has any.
            usage: Usage = {**reply.usage, "seconds": time.monotonic() - started}
            self._replies.put(key, replace(reply, usage=usage, message=None))
            return reply

        return replace(call, read=read)
