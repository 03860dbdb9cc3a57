"""One face for all that can write a draft or a verdict: a spec, a chat model, a Runnable or an agent."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import Runnable

from redraft.models import embedded, prices, providers, replies
from redraft.models.client import Client
from redraft.models.exchange import Exchange
from redraft.models.local import weights
from redraft.models.quirks import PROVIDERS, UNLISTED, listed_as
from redraft.models.request import Reply, Request
from redraft.models.spec import ModelSpec, as_spec
from redraft.models.wrappers import chat_models_in, rewrapped


@dataclass(frozen=True)
class Call:
    """A request made ready: run `runnable` on `input`, and `read` the result."""

    runnable: Runnable[Any, Any]
    input: Any
    read: Callable[[Any], Reply]


class Model(ABC):
    name: str
    timeout: float = 600
    loaded = True
    retried = False
    """Whether the loop retries it. A client that the user built has retries of its own."""
    embedded = False
    """Whether it runs in this process, where prompts are slow and calls queue."""
    small = False
    """Whether it is too weak to revise its own draft, or to be trusted as a critic."""
    secrets: Sequence[str] = ()
    """The keys that no message may repeat."""

    @property
    def limit_key(self) -> Hashable:
        """Equal for models whose calls count toward the same rate limit."""
        return self.name

    def load(self) -> None:  # noqa: B027  Most have nothing to load.
        """Do the slow, blocking part of getting ready."""

    @abstractmethod
    def has_price(self) -> bool: ...

    @abstractmethod
    def call(self, request: Request, temperature: float | None) -> Call: ...


class ChatModel(Model):
    """A spec, or a chat model that the user built. That one may be wrapped, and so hold several models."""

    loaded = False

    def __init__(self, source: str | ModelSpec | Runnable[Any, Any]) -> None:
        self._loading = threading.Lock()
        self._spec: ModelSpec | None = None
        if isinstance(source, Runnable):
            self._runnable = source
            self._models = [(listed_as(type(chat)), providers.model_name(chat)) for chat in chat_models_in(source)]
            self.name = self._models[0][1] or type(chat_models_in(source)[0]).__name__
        else:
            self._spec = as_spec(source)
            prefix, name = providers.parse_spec(self._spec)
            self._models = [(prefix, name)]
            self.name, self.secrets, self.retried = str(self._spec), self._spec.secrets(), True
            self.timeout = PROVIDERS.get(prefix, UNLISTED).timeout
            self.embedded = prefix == "local"
            self.small = self.embedded and weights.is_small(name)

    @property
    def limit_key(self) -> Hashable:
        return (self.name, self._spec.base_url, self._spec.api_key_env) if self._spec else self.name

    def load(self) -> None:
        with self._loading:
            if self.loaded:
                return
            if self._spec:
                prefix, name = self._models[0]
                chat = embedded.connect(name) if self.embedded else providers.connect(prefix, name, self._spec)
                self._runnable = chat
                self._clients = {id(chat): Client(chat, prefix, hangs_up="timeout" not in self._spec.settings)}
                if self.embedded:
                    self.name, self.small = f"local:{providers.model_name(chat)}", weights.is_small(name)
            else:
                self._clients = {id(c): Client(c, listed_as(type(c))) for c in chat_models_in(self._runnable)}
            self.has_price()  # Reads the price list now, off the event loop.
            self.loaded = True

    def has_price(self) -> bool:
        settings = [self._spec.settings] if self._spec else map(vars, chat_models_in(self._runnable))
        models = zip(map(prices.tier_in, settings), self._models, strict=True)
        return all(self._cost(prices.Tokens(), tier, prefix, name) is not None for tier, (prefix, name) in models)

    def call(self, request: Request, temperature: float | None) -> Call:
        asked: list[Exchange] = []

        def exchange(chat: Any, bound: Mapping[str, Any]) -> Exchange:
            return Exchange(self._clients[id(chat)], request, temperature, bound, asked.append)

        def read(result: Any) -> Reply:
            client = asked[-1].client  # With fallbacks, the last to be asked is the one that answered.
            reply = client.read(result, request, asked[-1].form)
            assert reply.message
            tokens, notes = replies.tokens_of(reply.message, request), reply.message.response_metadata
            tier = prices.tier_in(notes, asked[-1].bound, vars(client.chat))
            served = notes.get("model_name")  # A deployment or an alias may have any name.
            reply.usage["cost"] = self._cost(tokens, tier, client.prefix, served, client.name)
            return reply

        return Call(rewrapped(self._runnable, exchange), request.messages(), read)

    def _cost(self, tokens: prices.Tokens, tier: prices.Tier, prefix: str, *names: str | None) -> float | None:
        provider = PROVIDERS.get(prefix, UNLISTED)
        if self._spec and self._spec.price:
            return prices.at_price(tokens, self._spec.price)
        if provider.free:
            return 0.0
        if not self._spec:  # Its client may be pointed anywhere, so the name alone may have to tell the vendor.
            lists = [provider.price_list, None]
        elif providers.compatible_server(prefix, self._spec):
            lists = [None]
        else:
            lists = [provider.price_list or str(self._spec).partition(":")[0]]
        costs = (prices.as_listed(tokens, name, tier, each) for each in lists for name in names if name)
        return next((cost for cost in costs if cost is not None), None)
