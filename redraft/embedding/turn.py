"""What the middleware remembers from one model call to the next, until the agent's turn ends."""

from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import AnyMessage, BaseMessage, HumanMessage
from typing_extensions import TypedDict

from redraft.prompts import transcript
from redraft.state.report import ToolCall


class OpenTurn(TypedDict):
    """The request and the tool calls are kept because other middleware may summarise them out of the thread."""

    request: str | None
    request_id: str | None
    calls: dict[str, ToolCall]
    loop: dict[str, Any]
    """The loop's state, once an answer has been judged."""
    answers: dict[str, list[AnyMessage]]
    """The agent's own messages for each typed draft, by the draft's digest."""
    findings_after: str | None
    """The id of the message that the latest findings follow."""


def continued(turn: OpenTurn | None, thread: Sequence[BaseMessage], not_tools: Collection[str]) -> OpenTurn:
    if turn is None:
        asked = next((message.id for message in reversed(thread) if isinstance(message, HumanMessage)), None)
        request = transcript.last_request(thread)
        turn = OpenTurn(request=request, request_id=asked, calls={}, loop={}, answers={}, findings_after=None)
    calls = turn["calls"] | transcript.tool_calls(transcript.open_turn(thread))
    return {**turn, "calls": {key: call for key, call in calls.items() if call["name"] not in not_tools}}


def with_request(turn: OpenTurn, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The messages, with the user's request put back if a summary has taken its place."""
    if turn["request"] is None or any(message.id == turn["request_id"] for message in messages):
        return list(messages)
    start = len(messages) - len(transcript.open_turn(messages))
    return [*messages[:start], HumanMessage(turn["request"]), *messages[start:]]


def with_findings(turn: OpenTurn, messages: Sequence[Any], findings: Sequence[BaseMessage]) -> list[Any]:
    """The findings keep their place as the agent goes on, so that its tool calls read as answers to them."""
    ids = [message.id for message in messages]
    place = ids.index(turn["findings_after"]) + 1 if turn["findings_after"] in ids else len(ids)
    return [*messages[:place], *findings, *messages[place:]]
