"""Reads a thread of messages, and chooses what the roles see of it when not all of it fits."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from redraft.prompts.producer import ATTACHMENT_ALONE
from redraft.state.report import ToolCall
from redraft.state.run import Turn

Block = dict[str, Any]

TURN_CHARS = 32_000
RESULT_CHARS = 100_000
EMBEDDED_CHARS = 8_000
ATTACHMENTS = 20
OLD_ANSWERS = "This was not reviewed against the assistant's oldest replies."
_ATTACHED = "[an attachment]"
_MEDIA = {"image", "image_url", "file", "document", "audio", "input_audio", "video", "media", "text-plain"}


def rules(messages: Sequence[BaseMessage]) -> list[str]:
    system = (m for m in messages if m.type == "system" or getattr(m, "role", None) in ("system", "developer"))
    return [str(message.text) for message in system if message.text]


def turns(messages: Sequence[BaseMessage]) -> list[Turn]:
    found: list[Turn] = []
    for message in messages:
        text = str(message.text)
        if isinstance(message, HumanMessage):
            found.append({"role": "user", "content": text if text.strip() or not _media(message) else ATTACHMENT_ALONE})
        elif isinstance(message, AIMessage) and text:
            found.append({"role": "assistant", "content": text})
    return found


def last_request(messages: Sequence[BaseMessage]) -> str | None:
    asked = _last_user_index(messages)
    return turns([messages[asked]])[0]["content"] if asked >= 0 else None


def before_last_request(said: list[Turn]) -> list[Turn]:
    """From the first user turn on, since an answer before that belongs to a task that is gone."""
    requests = [index for index, turn in enumerate(said) if turn["role"] == "user"]
    return said[requests[0] : requests[-1]] if requests else []


def open_turn(messages: Sequence[BaseMessage]) -> Sequence[BaseMessage]:
    """All that follows the user's last message."""
    return messages[_last_user_index(messages) + 1 :]


def fitted_turns(said: list[Turn], *, embedded: bool) -> tuple[list[Turn], list[str]]:
    """The turns that fit, and a warning if some do not. Room goes to the last exchange, then to the user's turns."""
    room, kept = EMBEDDED_CHARS if embedded else TURN_CHARS, []
    for index in sorted(range(len(said)), key=lambda i: (i < len(said) - 2 and said[i]["role"] != "user", -i)):
        if len(said[index]["content"]) <= room:
            room -= len(said[index]["content"])
            kept.append(index)
    unseen = len(said) - len(kept)
    warnings = [f"This was not reviewed against {unseen} of the earlier turns, for lack of room."] if unseen else []
    return [said[index] for index in sorted(kept)], warnings


def tool_calls(messages: Sequence[BaseMessage]) -> dict[str, ToolCall]:
    """Each call with its result, under a key that stays the same as the thread grows or is summarised."""
    calls: dict[str, ToolCall] = {}
    latest: dict[str | None, ToolCall] = {}  # Some providers number their calls afresh in every message.
    for index, message in enumerate(messages):
        key = message.id or index
        if isinstance(message, AIMessage):
            calls |= {f"{key}:server:{number}": call for number, call in enumerate(_server_calls(message))}
            for number, call in enumerate(message.tool_calls):
                calls[f"{key}:{number}"] = latest[call["id"]] = _unanswered(call["name"], call["args"])
        elif isinstance(message, ToolMessage):
            if message.tool_call_id not in latest:  # The call has been trimmed from the thread.
                calls[str(key)] = latest[message.tool_call_id] = _unanswered(message.name or "tool", {})
            latest[message.tool_call_id].update({"result": _result(message), "failed": message.status == "error"})
    return calls


def fitted_calls(calls: Sequence[ToolCall], *, embedded: bool) -> list[ToolCall]:
    """Only the longest texts are cut, all to one length, so that none can crowd out the others."""
    room = EMBEDDED_CHARS if embedded else RESULT_CHARS
    sizes = sorted(len(text) for call in calls for text in (call["result"], *map(_as_text, call["args"].values())))
    for index, size in enumerate(sizes):
        if size > (share := room // (len(sizes) - index)):
            return [_cut(call, share) for call in calls]
        room -= size
    return list(calls)


def calls_without_media(messages: Sequence[BaseMessage]) -> list[ToolCall]:
    """The calls in messages that the roles will not get, so that an image in a result counts as left out."""
    return [{**call, "cut": True} if _ATTACHED in call["result"] else call for call in tool_calls(messages).values()]


def unseen_results(calls: Sequence[ToolCall]) -> list[str]:
    names = ", ".join(dict.fromkeys(call["name"] for call in calls if call.get("cut")))
    return [f"This was reviewed against only part of the tool calls to {names}, for lack of room."] if names else []


def attachments(messages: Sequence[BaseMessage]) -> list[Block]:
    """The latest images and files of the user and of tools, each after a line that says where it came from."""
    current, blocks = _last_user_index(messages), []
    for index, block in _attached(messages)[-ATTACHMENTS:]:
        source = "A tool returned" if messages[index].type == "tool" else "The user attached"
        when = " in an earlier turn" if index < current else ""
        blocks += [{"type": "text", "text": f"{source} this{when}:"}, _portable(block)]
    return blocks


def unseen_attachments(messages: Sequence[BaseMessage]) -> list[str]:
    unseen = len(_attached(messages)) - ATTACHMENTS
    return [f"This was not reviewed against {unseen} of the earlier attachments, for lack of room."] * (unseen > 0)


def _last_user_index(messages: Sequence[BaseMessage]) -> int:
    return max((index for index, message in enumerate(messages) if isinstance(message, HumanMessage)), default=-1)


def _unanswered(name: str, args: dict[str, Any]) -> ToolCall:
    return {"name": name, "args": json.loads(json.dumps(args, default=str)), "result": "", "failed": True}


def _server_calls(message: AIMessage) -> Iterator[ToolCall]:
    """Tools that the provider ran itself, such as a web search, leave their calls and results in the content."""
    blocks: list[Any] = [] if isinstance(message.content, str) else message.content_blocks
    results = {block.get("tool_call_id"): block for block in blocks if block["type"] == "server_tool_result"}
    for block in (block for block in blocks if block["type"] == "server_tool_call"):
        result = results.get(block.get("id"), {})
        text, failed = _as_text(result.get("output", "")), result.get("status") == "error"
        yield {**_unanswered(block["name"], block.get("args") or {}), "result": text, "failed": failed}


def _cut(call: ToolCall, length: int) -> ToolCall:
    long = {name: text[:length] for name, value in call["args"].items() if len(text := _as_text(value)) > length}
    if not long and len(call["result"]) <= length:
        return call
    return {**call, "args": call["args"] | long, "result": call["result"][:length], "cut": True}


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _attached(messages: Sequence[BaseMessage]) -> list[tuple[int, Block]]:
    return [(index, block) for index, message in enumerate(messages) for block in _media(message)]


def _media(message: BaseMessage) -> list[Block]:
    """All that a user sends besides text is passed on. Of a tool's other blocks, those that hold data become text."""
    if isinstance(message.content, str) or not isinstance(message, HumanMessage | ToolMessage):
        return []
    blocks = [block for block in message.content if isinstance(block, dict) and block.get("type") != "text"]
    return blocks if isinstance(message, HumanMessage) else [block for block in blocks if block.get("type") in _MEDIA]


def _portable(block: Block) -> Block:
    """Every client reads LangChain's blocks and OpenAI's, but the critic's may not read Anthropic's."""
    return dict(HumanMessage([block]).content_blocks[0]) if "source" in block else block


def _result(message: ToolMessage) -> str:
    def text(block: str | Block) -> str:
        if isinstance(block, dict) and block.get("type") == "text":
            return str(block.get("text", ""))
        return _ATTACHED if isinstance(block, dict) and block.get("type") in _MEDIA else _as_text(block)

    return message.content if isinstance(message.content, str) else "\n".join(map(text, message.content))
