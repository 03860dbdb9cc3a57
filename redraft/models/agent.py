"""A chain or a compiled agent in the producer's seat."""

import inspect
from collections.abc import Mapping
from typing import Any, get_type_hints
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import merge_configs
from langgraph.pregel import Pregel
from pydantic import BaseModel

from redraft.errors import InputError, ProviderError
from redraft.models import prices, replies
from redraft.models.model import Call, Model
from redraft.models.remote import as_local, is_remote
from redraft.models.request import Reply, Request
from redraft.models.typed import OutputType, as_draft
from redraft.prompts import transcript
from redraft.state.report import Usage, add_usage, no_usage


class ModelCalls(BaseCallbackHandler):
    """Watches the model calls inside a chain or an agent."""

    run_inline = True

    def __init__(self) -> None:
        self.calls: list[tuple[list[BaseMessage], BaseMessage]] = []
        """The prompt and the reply of each."""
        self.error: BaseException | None = None
        """Set if the last call failed. What comes back then is no answer, but some middleware's account of that."""
        self._prompts: dict[UUID, list[BaseMessage]] = {}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **_: Any
    ) -> None:
        self._prompts[run_id] = messages[0]

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        generation = response.generations[0][0]
        message = generation.message if isinstance(generation, ChatGeneration) else AIMessage(generation.text)
        self.calls.append((self._prompts.pop(run_id, []), message))
        self.error = None

    def on_llm_error(self, error: BaseException, **kwargs: Any) -> None:
        self.error = error

    def usage(self, request: Request, unseen: list[BaseMessage]) -> Usage:
        """`unseen` are the replies to count if no call was seen, as when the agent runs on a server."""
        total = no_usage()
        for message in [reply for _, reply in self.calls] or unseen:
            total = add_usage(total, replies.usage_of(message, request))
        return total


class Agent(Model):
    loaded = False

    def __init__(self, runnable: Runnable[Any, Any]) -> None:
        self.name = runnable.get_name()
        self.output_type = _declared_type(runnable)
        self._runnable = runnable
        self._key = _input_key(runnable)

    def load(self) -> None:
        prices.as_listed(prices.Tokens(), "", {})  # Reads the price list now, off the event loop.
        self.loaded = True

    def has_price(self) -> bool:
        """Not known until it has run. A cost budget stops the run if it is still unknown then."""
        return True

    def call(self, request: Request, temperature: float | None) -> Call:
        seen, runnable, context = ModelCalls(), as_local(self._runnable), self._context(request.context)
        given: Any = request.messages()
        if self._key == "messages":
            given = {"messages": given}
        elif self._key:
            if request.attachments:
                raise ProviderError("it takes only text, and the conversation has an image or a file.")
            given = {self._key: "\n\n".join(turn["content"] for turn in request.turns)}

        def invoke(value: Any, config: RunnableConfig) -> Any:
            return runnable.invoke(value, merge_configs(config, {"callbacks": [seen]}), **context)

        async def ainvoke(value: Any, config: RunnableConfig) -> Any:
            return await runnable.ainvoke(value, merge_configs(config, {"callbacks": [seen]}), **context)

        return Call(RunnableLambda(invoke, ainvoke), given, lambda result: self._read(result, request, seen))

    def _context(self, context: Any) -> dict[str, Any]:
        """The caller's context, less the keys that the agent's own schema would refuse."""
        if is_remote(self._runnable):
            return {"context": dict(context)} if isinstance(context, Mapping) and context else {}
        if context is None or not isinstance(self._runnable, Pregel):
            return {}
        if isinstance(context, Mapping) and (schema := self._runnable.context_schema):
            context = {name: value for name, value in context.items() if name in get_type_hints(schema)}
        return {"context": context}

    def _read(self, result: Any, request: Request, seen: ModelCalls) -> Reply:
        messages: list[BaseMessage] = []
        if isinstance(result, dict) and "messages" in result:
            messages = [*transcript.open_turn(convert_to_messages(result["messages"]))]
            if seen.error and messages and str(seen.error) in messages[-1].text:
                raise ProviderError(str(seen.error))
            result = _answer_in(result, messages)
        elif isinstance(result, dict) and isinstance(result.get("output"), str):
            result = result["output"]
        type_name = "" if isinstance(result, BaseMessage | str | None) else type(result).__name__
        message = (
            result if isinstance(result, BaseMessage) else AIMessage(as_draft(result) if type_name else result or "")
        )
        written: list[BaseMessage] = [each for each in messages if isinstance(each, AIMessage)] or [message]
        last = seen.calls[-1][1] if seen.calls else message
        not_tools = {type_name, *(self.output_type.names if self.output_type else ())}
        return Reply(
            replies.answer_of(message),
            seen.usage(request, written),
            replies.fault_of(message) or replies.fault_of(last),
            [call for call in transcript.calls_without_media(messages) if call["name"] not in not_tools],
            message=message,
            type_name=type_name,
        )


def _answer_in(state: dict[str, Any], messages: list[BaseMessage]) -> Any:
    if state.get("structured_response") is not None:
        return state["structured_response"]
    if state.get("reflection"):  # Its message may have a warning around the work.
        return state["reflection"]["output"]
    if not messages or not isinstance(messages[-1], AIMessage | ToolMessage) or "__interrupt__" in state:
        raise ProviderError("it ended without an answer.")
    return messages[-1]


def _declared_type(runnable: Runnable[Any, Any]) -> OutputType | None:
    if isinstance(runnable, Pregel):
        # `create_agent` keeps its `response_format` nowhere but in the closure of its model node.
        node = getattr(getattr(runnable.nodes.get("model"), "bound", None), "func", None)
        closure = inspect.getclosurevars(node).nonlocals if inspect.isfunction(node) else {}
        return OutputType(closure["initial_response_format"]) if closure.get("initial_response_format") else None
    returned = None if is_remote(runnable) else runnable.OutputType
    typed = inspect.isclass(returned) and issubclass(returned, BaseModel) and not issubclass(returned, BaseMessage)
    return OutputType(returned) if typed else None


def _input_key(runnable: Runnable[Any, Any]) -> str | None:
    """The key under which it takes the prompt, or `None` if it takes a list of messages."""
    if is_remote(runnable) or (isinstance(runnable, Pregel) and "messages" in runnable.channels):
        return "messages"
    schema = runnable.get_input_jsonschema()
    keys = schema.get("required") or list(schema.get("properties", {}).keys() - {"root"})
    if "messages" in keys:
        return "messages"
    if len(keys) > 1:
        raise InputError(
            f"The producer takes the inputs {', '.join(sorted(keys))}. Give one that takes messages or one text."
        )
    return keys[0] if keys else None
