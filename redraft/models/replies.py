"""Reads a provider's message: the answer, whether it is whole, and what it cost."""

import re
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from redraft.models import prices
from redraft.models.request import Request
from redraft.state.report import Usage

CUT_OFF = "The reply was cut off at the model's token limit."
BLOCKED = "The provider's safety filter blocked the reply."
REFUSED = "The model refused the request."
EMPTY = "The reply was empty."
BROKEN_OFF = "The reply ended early: the provider did not say that it was complete."

_ENDING_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "normalized_finish_reason")
# Repeated, because a stream that gives its reason twice has the two joined.
_WHOLE = re.compile(r"(stop|stop_sequence|end_turn|eos|eos_token|completed?|tool_calls?|tool_use|function_call)+")
_FAULTS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length", "context_exceeded"), CUT_OFF),
    "model_context_window_exceeded": CUT_OFF,
    **dict.fromkeys(("content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii"), BLOCKED),
    **dict.fromkeys(("guardrail_intervened", "content_filtered"), BLOCKED),
    "refusal": REFUSED,
}
_THINKING = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
# Some chat templates put the opening tag in the prompt. Text that only mentions the tag has it mid-sentence.
_END_OF_THINKING = re.compile(r"""^</think>|(?<![ `"'])</think>$|(?<=[.!?])</think>(?!["'])""", re.MULTILINE)


def answer_of(message: BaseMessage) -> str:
    if isinstance(message.content, list):
        message = message.model_copy(update={"content": [b for b in message.content if not _is_commentary(b)]})
    # JSON can carry half of an emoji, which no client could then send on to the critic.
    text = str(message.text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if thinking := _THINKING.match(text):
        return text[thinking.end() :].lstrip("\n")
    if end := _END_OF_THINKING.search(text):
        before = text[: end.start()]
        if "<think>" not in before and before.count("```") % 2 == 0:
            return text[end.end() :].lstrip("\n")
    return text


def _is_commentary(block: Any) -> bool:
    """What a model says while it works, in OpenAI's Responses API."""
    return isinstance(block, dict) and "commentary" in (block.get("phase"), (block.get("extras") or {}).get("phase"))


def fault_of(message: BaseMessage, *, needs_ending: bool = False) -> str | None:
    """Why the reply is not whole. Clients do not raise for that; they leave a note in the metadata.

    Args:
        message: The provider's reply.
        needs_ending: Whether its provider always says why a reply ended, so that silence means a broken stream.
    """
    notes = message.response_metadata
    if (notes.get("prompt_feedback") or {}).get("block_reason") not in (None, 0, "BLOCKED_REASON_UNSPECIFIED"):
        return BLOCKED
    blocks = [block for block in message.content if isinstance(block, dict)]
    if message.additional_kwargs.get("refusal") or any(block.get("type") == "refusal" for block in blocks):
        return REFUSED
    given = [(notes.get("incomplete_details") or {}).get("reason"), *map(notes.get, _ENDING_KEYS)]
    if notes.get("status") in ("completed", "incomplete", "failed", "cancelled", "in_progress"):
        given.append(notes["status"])
    reasons = [str(reason).lower() for reason in given if reason]
    if known := next((_FAULTS[reason] for reason in reasons if reason in _FAULTS), None):
        return known
    if not reasons:
        return BROKEN_OFF if needs_ending else None
    whole = _WHOLE.fullmatch(reasons[0]) or notes.get("normalized_finish_reason") in ("stop", "tool_call")
    return None if whole else f"The reply ended early, with the reason {reasons[0][:40]!r}."


def tokens_of(message: BaseMessage, request: Request) -> prices.Tokens:
    """They are estimated where the provider does not count them, so that a token budget still binds."""
    counts = message.usage_metadata if isinstance(message, AIMessage) else None
    if counts and counts["total_tokens"]:
        # Mistral's client leaves its cached tokens in the raw counts.
        raw = (message.response_metadata.get("token_usage") or {}).get("prompt_tokens_details") or {}
        return prices.Tokens.counted({"input_token_details": {"cache_read": raw.get("cached_tokens") or 0}, **counts})
    return prices.Tokens(sum(len(turn["content"]) for turn in request.turns) // 4 + 1, len(message.text) // 4 + 1)


def usage_of(message: BaseMessage, request: Request) -> Usage:
    """Its cost is the list price of the model that the message names."""
    tokens, model = tokens_of(message, request), message.response_metadata.get("model_name")
    return {
        "calls": 1,
        "input_tokens": tokens.input_tokens,
        "output_tokens": tokens.output_tokens,
        "cost": prices.as_listed(tokens, model, prices.tier_in(message.response_metadata)) if model else None,
        "seconds": 0.0,
    }


def message_in(error: BaseException) -> AIMessage | None:
    """Some calls raise where others return. This recovers the reply that such an error stands for."""
    names = {kind.__name__ for kind in type(error).__mro__}
    if "content filter being triggered" in str(error):  # Azure's client raises a bare ValueError.
        names.add("ContentFilterFinishReasonError")
    for name, reason in (
        ("LengthFinishReasonError", "length"),
        ("ContentFilterFinishReasonError", "content_filter"),
        ("OpenAIRefusalError", "refusal"),
        ("ModelRefusalError", "refusal"),
    ):
        if name in names:
            message = AIMessage("", response_metadata={"finish_reason": reason})
            counts: Any = getattr(getattr(error, "completion", None), "usage", None)
            if counts:
                message.usage_metadata = {
                    "input_tokens": counts.prompt_tokens,
                    "output_tokens": counts.completion_tokens,
                    "total_tokens": counts.total_tokens,
                }
            return message
    return None
