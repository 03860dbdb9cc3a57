"""Marks the constant start of a prompt, for the providers that cache only what is marked."""

from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

Block = dict[str, Any]


def marked(messages: list[BaseMessage], opening: str, mark: str) -> list[BaseMessage]:
    """One mark ends the system prompt, which runs share. Another ends the opening, which iterations share."""
    first = next((message for message in messages if isinstance(message, HumanMessage)), None)

    def with_mark(message: BaseMessage) -> BaseMessage:
        content = message.content
        blocks: list[Any] = [_text(content)] if isinstance(content, str) else content
        if isinstance(message, SystemMessage) and message is messages[0] and isinstance(content, str) and content:
            blocks = _ending(content, mark)
        elif message is first and opening.strip() and blocks[0].get("text", "").startswith(opening):
            rest, attachments = blocks[0]["text"].removeprefix(opening), blocks[1:]
            blocks = [*attachments, *_ending(opening, mark), *([_text(rest)] if rest.strip() else [])]
        else:
            return message
        return message.model_copy(update={"content": blocks})

    return [with_mark(message) for message in messages]


def _ending(text: str, mark: str) -> list[Block]:
    if mark == "cachePoint":
        return [_text(text), {"cachePoint": {"type": "default"}}]
    return [{**_text(text), "cache_control": {"type": "ephemeral"}}]


def _text(text: str) -> Block:
    return {"type": "text", "text": text}
