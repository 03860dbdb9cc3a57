"""A chain or a compiled agent in the producer's seat."""

import json
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import merge_configs
from langgraph.pregel import Pregel
from pydantic import BaseModel

from redraft.errors import InputError, ProviderError
from redraft.models import replies
from redraft.models.model import Call, Model
from redraft.models.request import Reply, Request
from redraft.state.report import ToolCall, Usage, add_usage, no_usage

RESULT_CHARS = 4000


class _Tally(BaseCallbackHandler):
    """Counts the model calls inside a chain, and notes whether the last was whole."""

    run_inline = True

    def __init__(self, request: Request) -> None:
        self.request = request
        self.usage: Usage = no_usage()
        self.fault: str | None = None

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        generation = response.generations[0][0]
        message = generation.message if isinstance(generation, ChatGeneration) else AIMessage(generation.text)
        usage = replies.usage_of(message, self.request)
        if model := message.response_metadata.get("model_name"):
            usage["cost"] = replies.price(usage, model)
        self.usage = add_usage(self.usage, usage)
        self.fault = replies.fault_of(message)


class Agent(Model):
    loaded = False

    def __init__(self, runnable: Runnable[Any, Any]) -> None:
        self.name = runnable.get_name()
        self._runnable = runnable
        self._key = _input_key(runnable)

    def load(self) -> None:
        replies.price(no_usage(), "")  # Reads the price list now, off the event loop.
        self.loaded = True

    def has_price(self) -> bool:
        """Not known until it has run. A cost budget stops the run if it is still unknown then."""
        return True

    def call(self, request: Request, temperature: float | None) -> Call:
        tally = _Tally(request)
        given: Any = request.messages()
        if self._key == "messages":
            given = {"messages": given}
        elif self._key:
            given = {self._key: "\n\n".join(turn["content"] for turn in request.turns)}

        def tallied(config: RunnableConfig) -> RunnableConfig:
            return merge_configs(config, {"callbacks": [tally]})

        def invoke(value: Any, config: RunnableConfig) -> Any:
            return self._runnable.invoke(value, tallied(config))

        async def ainvoke(value: Any, config: RunnableConfig) -> Any:
            return await self._runnable.ainvoke(value, tallied(config))

        return Call(RunnableLambda(invoke, ainvoke), given, lambda result: _read(result, request, tally))


def _input_key(runnable: Runnable[Any, Any]) -> str | None:
    """The key under which it takes the prompt, or `None` if it takes a list of messages."""
    if isinstance(runnable, Pregel) and "messages" in runnable.channels:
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


def _read(result: Any, request: Request, tally: _Tally) -> Reply:
    messages: list[BaseMessage] = []
    if isinstance(result, dict) and "reflection" in result:
        result = result["reflection"]["output"]
    elif isinstance(result, dict) and "messages" in result:
        messages = convert_to_messages(result["messages"])
        if not messages or not isinstance(messages[-1], AIMessage | ToolMessage):
            raise ProviderError("it ended without an answer.")
        result = result.get("structured_response") or messages[-1]
    elif isinstance(result, dict) and isinstance(result.get("output"), str):
        result = result["output"]
    if isinstance(result, BaseModel) and not isinstance(result, BaseMessage):
        result = result.model_dump(mode="json")
    if not isinstance(result, BaseMessage):
        result = AIMessage(result if isinstance(result, str) else "" if result is None else json.dumps(result))
    usage = tally.usage if tally.usage["calls"] else replies.usage_of(result, request)
    return Reply(replies.answer_of(result), usage, replies.fault_of(result) or tally.fault, tool_calls_in(messages))


def tool_calls_in(messages: list[BaseMessage]) -> list[ToolCall]:
    results = {message.tool_call_id: message for message in messages if isinstance(message, ToolMessage)}
    calls = [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
    records: list[ToolCall] = []
    for call in calls:
        result = results.get(call["id"] or "")
        records.append(
            {
                "name": call["name"],
                "args": json.loads(json.dumps(call["args"], default=str)),
                "result": str(result.text)[:RESULT_CHARS] if result else "",
                "failed": result is None or result.status == "error",
            }
        )
    return records
