"""An agent's model, behind the middleware that is listed after ours, as a model that the loop can ask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain.agents.middleware.types import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import merge_configs, var_child_runnable_config

from redraft.errors import ProviderError
from redraft.models import replies
from redraft.models.agent import ModelCalls
from redraft.models.model import Call, Model
from redraft.models.request import Reply, Request
from redraft.models.typed import OutputType, as_draft

TOO_EARLY = "This answer was not accepted. Read the results of the other tools, then give your answer on its own."


@dataclass(frozen=True)
class Outcome:
    """What one call of the handler gave, and the model calls that were seen on the way."""

    response: ModelResponse[Any]
    seen: ModelCalls

    @property
    def message(self) -> AIMessage:
        return next((each for each in reversed(self.response.result) if isinstance(each, AIMessage)), AIMessage(""))

    @property
    def prompt(self) -> list[BaseMessage]:
        """As the model got it, after all the middleware."""
        return self.seen.calls[-1][0] if self.seen.calls else []

    @property
    def wants_tools(self) -> bool:
        answered = {getattr(each, "tool_call_id", None) for each in self.response.result}
        return any(call["id"] not in answered for call in self.message.tool_calls)

    @property
    def is_answer(self) -> bool:
        if self.response.structured_response is not None:
            return not self.wants_tools
        return bool(self.response.result) and not self.message.tool_calls

    def is_unparsed(self, output_type: OutputType | None) -> bool:
        """Whether it is a typed answer that the agent could not parse, with no tool left to run."""
        if not output_type or self.response.structured_response is not None or self.wants_tools:
            return False
        return any(call["name"] in output_type.names for call in self.message.tool_calls)

    def without_answer(self) -> ModelResponse[Any]:
        """A typed answer beside a tool call would end the agent's turn unjudged, so it is refused."""
        if self.response.structured_response is None:
            return self.response
        refusal = {"content": TOO_EARLY, "status": "error"}
        result = self.response.result
        return ModelResponse([m.model_copy(update=refusal) if isinstance(m, ToolMessage) else m for m in result])

    def reply(self, request: Request, output_type: OutputType | None) -> Reply:
        value, message = self.response.structured_response, self.message
        typed = [call for call in message.tool_calls if output_type and call["name"] in output_type.names]
        if value is not None:
            text, name = as_draft(value), typed[0]["name"] if typed else type(value).__name__
        else:  # Arguments that the agent could not parse are still a draft, with a fault to name.
            text, name = (as_draft(typed[0]["args"]), typed[0]["name"]) if typed else (replies.answer_of(message), "")
        usage = self.seen.usage(request, [message])
        return Reply(text, usage, replies.fault_of(message), message=message, type_name=name)


class Handler(Runnable[ModelRequest[Any], Outcome]):
    """The handler takes no config, so the call's tags and callbacks reach the model through LangChain's context."""

    def __init__(self, handler: Callable[[ModelRequest[Any]], Any]) -> None:
        self._handler = handler

    def invoke(self, input: ModelRequest[Any], config: RunnableConfig | None = None, **kwargs: Any) -> Outcome:
        with _watched(config) as seen:
            return Outcome(self._handler(input), seen)

    async def ainvoke(self, input: ModelRequest[Any], config: RunnableConfig | None = None, **kwargs: Any) -> Outcome:
        with _watched(config) as seen:
            return Outcome(await self._handler(input), seen)


@contextmanager
def _watched(config: RunnableConfig | None) -> Iterator[ModelCalls]:
    seen = ModelCalls()
    token = var_child_runnable_config.set(merge_configs(config, {"callbacks": [seen]}))
    try:
        yield seen
    finally:
        var_child_runnable_config.reset(token)


class AgentModel(Model):
    """Sends one request of the agent's, and keeps the outcome."""

    def __init__(self, name: str, handler: Handler, request: ModelRequest[Any], output_type: OutputType | None) -> None:
        self.name, self._handler, self._request, self._output_type = name, handler, request, output_type
        self.outcome: Outcome | None = None

    def has_price(self) -> bool:
        return True

    def call(self, request: Request, temperature: float | None) -> Call:
        def read(outcome: Outcome) -> Reply:
            self.outcome = outcome
            if outcome.seen.error:  # The reply is some middleware's account of the failure.
                raise ProviderError(str(outcome.seen.error))
            return outcome.reply(request, self._output_type)

        return Call(self._handler, self._request, read)


class NotYetKnown(Model):
    """Holds the producer's place, so that the options can be validated before there is an agent."""

    name = "agent"

    def has_price(self) -> bool:
        return True

    def call(self, request: Request, temperature: float | None) -> Call:
        raise ProviderError("it has not been given to an agent.")
