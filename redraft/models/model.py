"""One face for all that can write a draft or a verdict: a spec, a chat model, a Runnable or an agent."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable

from redraft.models import clients, replies
from redraft.models.local import weights
from redraft.models.providers import PROVIDERS, compatible_server, parse_spec
from redraft.models.request import Reply, Request
from redraft.models.spec import ModelSpec, as_spec
from redraft.state.report import no_usage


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
    loaded = False

    def __init__(self, source: str | ModelSpec | BaseChatModel) -> None:
        self._loading = threading.Lock()
        self._ollama_limit: int | None = None
        self._spec = None if isinstance(source, BaseChatModel) else as_spec(source)
        if not isinstance(source, BaseChatModel):
            self.name = str(source).strip()
            self._prefix, self._model = parse_spec(source)
            self.timeout = PROVIDERS[self._prefix].timeout
            self.retried = True
        else:
            self._chat = source
            self._prefix = next((name for name, p in PROVIDERS.items() if p.client == type(source).__name__), "")
            self._model = str(getattr(source, "model_name", None) or getattr(source, "model", None) or "")
            self.name = self._model or type(source).__name__
        self.embedded = self._prefix == "local"
        self.small = self.embedded and weights.is_small(self._model)

    def load(self) -> None:
        with self._loading:
            if self.loaded:
                return
            if self._spec:
                self._chat = clients.connect(self._prefix, self._model, self._spec)
            if self.embedded:
                self.name = f"local:{getattr(self._chat, 'model_name', '')}"
                self.small = weights.is_small(self._model)
            if self._prefix == "ollama":
                self._ollama_limit = clients.ollama_limit(self._chat)
            self.has_price()  # Reads the price list now, off the event loop.
            self.loaded = True

    def has_price(self) -> bool:
        return self._cost(Reply("", no_usage())) is not None

    def call(self, request: Request, temperature: float | None) -> Call:
        fields: dict[str, Any] = {}
        if self.embedded:
            fields = clients.local_fields(request)
        elif self._prefix == "ollama":
            fields = clients.ollama_fields(request, self._ollama_limit)
            fields["num_ctx"] = max(fields["num_ctx"], getattr(self._chat, "num_ctx", None) or 0)
        if self.retried:
            fields |= clients.timeout_fields(self._prefix, request)
        accepts = "temperature" in type(self._chat).model_fields and (self._chat.profile or {}).get("temperature")
        if temperature is not None and accepts is not False:
            fields["temperature"] = temperature
        chat = self._chat.model_copy(update=fields) if fields else self._chat
        return Call(
            self._with_tools(chat, request) or self._structured(chat, request.schema),
            request.messages(),
            lambda r: self._read(r, request),
        )

    def _with_tools(self, chat: BaseChatModel, request: Request) -> Runnable[Any, Any] | None:
        """Few providers take tools and a schema together, and the prompt describes the JSON as well."""
        if request.tools and not self.embedded and (chat.profile or {}).get("tool_calling") is not False:
            with suppress(NotImplementedError):
                return chat.bind_tools(request.tools)
        return None

    def _structured(self, chat: BaseChatModel, schema: dict[str, Any] | None) -> Runnable[Any, Any]:
        if schema:
            options: dict[str, Any] = {"method": "json_schema"} if self._prefix else {}
            if self._prefix == "openai":
                options["strict"] = True
            with suppress(NotImplementedError):  # The prompt describes the JSON as well.
                return chat.with_structured_output(schema, include_raw=True, **options)
        return chat

    def _read(self, result: Any, request: Request) -> Reply:
        message = result["raw"] if isinstance(result, dict) else result
        # The raw text is parsed later and strictly: LangChain's parser would complete a truncated object.
        calls = getattr(message, "tool_calls", [])
        wanted = [] if isinstance(result, dict) or not request.tools else calls
        called = request.schema and calls and not wanted
        text = json.dumps(message.tool_calls[0]["args"]) if called else replies.answer_of(message)
        reply = Reply(text, replies.usage_of(message, request), replies.fault_of(message))
        reply.wanted_tools.extend({"name": call["name"], "args": call["args"]} for call in wanted)
        reply.usage["cost"] = self._cost(reply)
        return reply

    def _cost(self, reply: Reply) -> float | None:
        if self._spec and (own := self._spec.price):
            return (reply.usage["input_tokens"] * own.input + reply.usage["output_tokens"] * own.output) / 1e6
        provider = PROVIDERS.get(self._prefix)
        if provider and provider.price_list is None:
            return 0.0
        if not self._model:
            return None
        listed = provider and not (self._prefix == "openai" and compatible_server())
        return replies.price(reply.usage, self._model, provider.price_list if provider and listed else None)
