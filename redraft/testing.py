"""A scripted model, for testing code that uses the loop with no provider and no key."""

import asyncio
import json
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field, PrivateAttr

__all__ = ["ScriptedModel", "verdict"]

Line: TypeAlias = "str | AIMessage | Exception | Callable[[list[BaseMessage]], Line]"


class ScriptedModel(BaseChatModel):
    """A chat model that gives its replies in order, then repeats the last. It keeps every request in `requests`.

    Args:
        replies: Each is text, an `AIMessage`, an exception to raise, or a function of the request that returns one of
            those.
        **fields: The model's fields, such as `latency`, the seconds that each reply takes.
    """

    replies: list[Any]
    latency: float = 0.0
    temperature: float | None = None
    requests: list[list[BaseMessage]] = Field(default_factory=list)
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def __init__(self, replies: Sequence[Line], **fields: Any) -> None:
        if isinstance(replies, str) or not replies:
            raise ValueError("Give ScriptedModel a list of at least one reply.")
        super().__init__(**{"replies": list(replies), **fields})

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> "ScriptedModel":
        """The script says which tools are called, so it can drive an agent."""
        return self

    def with_structured_output(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("Script the JSON as text.")

    def _generate(self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any) -> ChatResult:
        line = self._next(messages)
        if self.latency:
            time.sleep(self.latency)
        return _result(line, messages)

    async def _agenerate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any
    ) -> ChatResult:
        line = self._next(messages)
        await asyncio.sleep(self.latency)
        return _result(line, messages)

    def _next(self, messages: list[BaseMessage]) -> Any:
        with self._lock:
            self.requests.append(messages)
            return self.replies[min(len(self.requests), len(self.replies)) - 1]


def verdict(
    issues: Mapping[int, str] | str | None = None,
    *,
    quotes: Mapping[int, str] | None = None,
    blocking: bool = True,
    score: float | None = None,
) -> Line:
    """A critic's reply for a `ScriptedModel`. It passes every criterion but those in `issues`.

    Args:
        issues: What is wrong, by the criterion's number. A text alone fails the first criterion.
        quotes: The words that the critic quotes, by the criterion's number.
        blocking: Whether the critic says that its issues block the draft.
        score: The score, from 0 to 1. By default 1 for a pass, and 0.5 otherwise.
    """
    failed = {1: issues} if isinstance(issues, str) else issues or {}

    def reply(request: list[BaseMessage]) -> str:
        listed = re.findall(r"^(\d+)\. ", request[-1].text.rpartition("Criteria:\n")[2], re.MULTILINE)
        rulings = [
            {
                "id": number,
                "issue": failed.get(number, ""),
                "quote": (quotes or {}).get(number, ""),
                "passed": number not in failed,
                "blocking": blocking and number in failed,
                "fix": "",
            }
            for number in map(int, listed)
        ]
        mark = (0.5 if failed else 1.0) if score is None else score
        return json.dumps({"criteria": rulings, "strengths": "", "alternative": "", "score": mark})

    return reply


def _result(line: Any, request: list[BaseMessage]) -> ChatResult:
    while callable(line):
        line = line(request)
    if isinstance(line, Exception):
        raise line
    message = AIMessage(line) if isinstance(line, str) else line.model_copy()
    return ChatResult(generations=[ChatGeneration(message=message)])
