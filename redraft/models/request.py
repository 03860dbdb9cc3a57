"""One request to a model, and its reply, in terms that no provider owns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from redraft.state.report import ToolCall, Usage
from redraft.state.run import Turn

_MESSAGES = {"system": SystemMessage, "user": HumanMessage, "assistant": AIMessage}


@dataclass(frozen=True)
class Request:
    turns: list[Turn]
    schema: dict[str, Any] | None = None
    """The JSON Schema of the reply, if it is to be structured."""
    language: str | None = None
    """The language of the one fenced block that is wanted, if any."""
    sample: int = 0
    """0 asks for the model's likeliest reply, and each other number for a different one."""
    tools: list[dict[str, Any]] = field(default_factory=list)
    """The JSON Schemas of tools that the model may ask for, if it can, instead of answering."""
    attachments: Sequence[dict[str, Any]] = ()
    """LangChain content blocks, such as images and files. They go with the first user turn."""
    context: Any = field(default=None, compare=False)
    """The caller's context, for an agent's tools."""
    opening: str = field(default="", compare=False)
    """The start of the first user turn, if later requests will repeat it. A provider may cache up to there."""
    stream: bool = field(default=False, compare=False)
    """Whether the caller is shown the reply's tokens as they come."""
    timeout: float | None = field(default=None, compare=False)
    """When the client should hang up, so that a call which the loop has given up on holds no thread or engine."""

    def messages(self) -> list[BaseMessage]:
        messages: list[BaseMessage] = [_MESSAGES[turn["role"]](turn["content"]) for turn in self.turns]
        if self.attachments:
            first = next(message for message in messages if isinstance(message, HumanMessage))
            text = [{"type": "text", "text": first.content}] if first.content else []
            first.content = [*text, *self.attachments]
        return messages


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    fault: str | None = None
    """Why the text cannot be taken as a whole answer."""
    tool_calls: list[ToolCall] = field(default_factory=list)
    """The calls that an agent made on the way."""
    wanted_tools: list[dict[str, Any]] = field(default_factory=list)
    """The `name` and `args` of each call that the model asks us to make."""
    message: BaseMessage | None = field(default=None, compare=False)
    """The provider's own message, with its id and citations."""
    type_name: str = ""
    """The name of the type that an agent's structured answer had."""
