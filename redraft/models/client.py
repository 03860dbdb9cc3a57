"""Fits one LangChain chat model to a request, and reads its reply."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableSequence

from redraft.errors import ProviderError
from redraft.models import caching, embedded, ollama, replies
from redraft.models.providers import model_name
from redraft.models.quirks import PROVIDERS, UNLISTED
from redraft.models.request import Reply, Request
from redraft.models.wrappers import chat_models_in

Form = Literal["tools", "schema", "plain"]
"""How a request is put. The prompt describes the JSON too, so a server that takes neither of the first still serves."""

_INPUTS = {"image": "image_inputs", "image_url": "image_inputs", "audio": "audio_inputs", "video": "video_inputs"}


class Client:
    def __init__(self, chat: BaseChatModel, prefix: str, *, hangs_up: bool = False) -> None:
        self.chat, self.prefix, self.name = chat, prefix, model_name(chat)
        self.provider = PROVIDERS.get(prefix, UNLISTED)
        self.takes: dict[Form, bool] = {}
        """What the server has been seen to accept or refuse."""
        self._hangs_up = hangs_up
        self._profile: Mapping[str, Any] = chat.profile or {}
        self._window = ollama.window_of(chat) if prefix == "ollama" else None
        self._variants: dict[tuple[float | None, bool], BaseChatModel] = {}

    def forms(
        self, request: Request, temperature: float | None, bound: Mapping[str, Any]
    ) -> Iterator[tuple[Form, Runnable[Any, Any]]]:
        """The ways to put the request, best first. Few providers take tools and a schema together."""
        chat, arguments = self._chat_for(request, temperature), dict(bound)
        if temperature is not None:
            arguments.pop("temperature", None)
        if self._hangs_up and request.timeout and self.provider.least_timeout is not None:
            arguments["timeout"] = max(request.timeout, self.provider.least_timeout)

        def with_arguments(runnable: Runnable[Any, Any]) -> Runnable[Any, Any]:
            ours = getattr(runnable, "kwargs", {})
            return runnable.bind(**{**arguments, **ours}) if arguments else runnable

        takes_tools = self.prefix != "local" and self._profile.get("tool_calling") is not False
        if request.tools and self.takes.get("tools", takes_tools):
            with suppress(NotImplementedError):
                yield "tools", with_arguments(chat.bind_tools(request.tools))
        if request.schema and self.takes.get("schema", True):
            with suppress(NotImplementedError, ValueError):  # `ChatBedrock` has it only for some models.
                yield "schema", with_arguments(self._structured(chat, request.schema))
        yield "plain", with_arguments(chat)

    def messages(self, request: Request, bound: Mapping[str, Any]) -> list[BaseMessage]:
        for block in request.attachments:
            is_pdf = block.get("mime_type") == "application/pdf"
            if self._profile.get("pdf_inputs" if is_pdf else _INPUTS.get(block.get("type", ""), "")) is False:
                kind = "PDF" if is_pdf else block["type"].removesuffix("_url")
                raise ProviderError(f"it takes no {kind} input. Choose a model that does.")
        mark = self.provider.cache_mark
        own_marks = "cache_control" in {**bound, **(getattr(self.chat, "model_kwargs", None) or {})}
        if mark and not own_marks and re.search(self.provider.cached_models, self.name):
            return caching.marked(request.messages(), request.opening, mark)
        return request.messages()

    def answered(self, result: Any) -> Any:
        """Gemini's SDK drops an error inside an HTTP 200, and leaves a reply with nothing in it. That is an outage."""
        message = _message_of(result)
        blank = not any(getattr(message, part, None) for part in ("content", "tool_calls", "usage_metadata"))
        if blank and self._fault_of(message) == replies.BROKEN_OFF:
            raise ConnectionError("the provider's response held no reply, and its client gave no cause.")
        return result

    def read(self, result: Any, request: Request, form: Form) -> Reply:
        message = _message_of(result)
        calls = getattr(message, "tool_calls", [])
        wanted = [{"name": call["name"], "args": call["args"]} for call in calls] if form == "tools" else []
        # The raw text is parsed later and strictly: LangChain's parser would complete a truncated object.
        text = json.dumps(calls[0]["args"]) if request.schema and calls and not wanted else replies.answer_of(message)
        usage = replies.usage_of(message, request)
        return Reply(text, usage, self._fault_of(message), wanted_tools=wanted, message=message)

    def _fault_of(self, message: BaseMessage) -> str | None:
        real = type(self.chat).__name__ == self.provider.client or "model_provider" in message.response_metadata
        says_why = real and self.provider.gives_ending and self.chat.require_finish_signal is not False
        return replies.fault_of(message, needs_ending=says_why)

    def _chat_for(self, request: Request, temperature: float | None) -> BaseChatModel:
        if "temperature" not in type(self.chat).model_fields or self._profile.get("temperature") is False:
            temperature = None
        if self.provider is UNLISTED:  # It may keep state, or be costly to build, so it is left alone if it can be.
            return self.chat if temperature is None else self.chat.model_copy(update={"temperature": temperature})
        if (key := (temperature, request.stream)) not in self._variants:
            self._variants[key] = self._variant(*key)
        chat = self._variants[key]
        if self._window:
            return chat.model_copy(update={"num_ctx": self._window.size(chat, request)})
        if self.prefix == "local":
            own = {} if temperature is None else {"temperature": temperature}
            return chat.model_copy(update=embedded.local_fields(model_name(chat), request) | own)
        return chat

    def _variant(self, temperature: float | None, stream: bool) -> BaseChatModel:
        """A caller who streams the graph would make every call stream, and many servers then count no tokens."""
        fields: dict[str, Any] = {}
        if not stream and not getattr(self.chat, "streaming", False):
            fields["disable_streaming"] = True
        elif getattr(self.chat, "stream_usage", False) is None:
            fields["stream_usage"] = True
        if temperature is not None:
            fields["temperature"] = temperature if self.prefix == "local" else self._validated(temperature)
        return self.chat.model_copy(update=fields)

    def _validated(self, temperature: float) -> float | None:
        """What the client makes of it, had it been built with it. `model_copy` alone would skip its validators."""
        if self.prefix == "huggingface":  # To build it again would load its weights again.
            return temperature
        kind: Any = next(kind for kind in type(self.chat).__mro__ if kind.__name__ == self.provider.client)
        # Given a proxy, a client makes these itself, and then refuses to be given both.
        names = (self.chat.model_fields_set & kind.model_fields.keys()) - {"http_client", "http_async_client"}
        fields = {name: getattr(self.chat, name) for name in names}
        validated: float | None = kind(**{**fields, "temperature": temperature}).temperature
        return validated

    def _structured(self, chat: BaseChatModel, schema: dict[str, Any]) -> Runnable[Any, Any]:
        when, options = self.provider.json_schema, dict[str, Any]()
        if when == "always" or (when == "if_profiled" and self._profile.get("structured_output")):
            options["method"] = "json_schema"
        if self.provider.strict:
            options["strict"] = True
        if self.provider is not UNLISTED:
            chain = chat.with_structured_output(schema, **options)
            if isinstance(chain, RunnableSequence) and chat_models_in(chain.first):
                return chain.first  # Without its parser, it still takes a call's arguments.
        return chat.with_structured_output(schema, include_raw=True, **options)


def _message_of(result: Any) -> BaseMessage:
    message: BaseMessage = result["raw"] if isinstance(result, dict) else result
    return message
