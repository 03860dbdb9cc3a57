"""Reads a provider's message: the answer, whether it is whole, and what it cost."""

import re
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from redraft.models.request import Request
from redraft.state.report import Usage

CUT_OFF = "The reply was cut off at the model's token limit."
BLOCKED = "The provider's safety filter blocked the reply."
REFUSED = "The model refused the request."
EMPTY = "The reply was empty."

_FAULTS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), CUT_OFF),
    **dict.fromkeys(("content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii"), BLOCKED),
    **dict.fromkeys(("other", "language", "error", "incomplete", "pause_turn"), "The reply ended early."),
    "refusal": REFUSED,
}
_THINKING = re.compile(r"\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)


def answer_of(message: BaseMessage) -> str:
    # JSON can carry half of an emoji, which no client could then send on to the critic.
    text = str(message.text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    thinking = _THINKING.match(text)
    return text[thinking.end() :].lstrip("\n") if thinking else text


def fault_of(message: BaseMessage) -> str | None:
    """Clients do not raise for a reply that was cut off or blocked; they leave a note in the metadata."""
    notes = message.response_metadata
    if (notes.get("prompt_feedback") or {}).get("block_reason") not in (None, 0, "BLOCKED_REASON_UNSPECIFIED"):
        return BLOCKED
    blocks = [block for block in message.content if isinstance(block, dict)]
    if message.additional_kwargs.get("refusal") or any(block.get("type") == "refusal" for block in blocks):
        return REFUSED
    reasons = [
        (notes.get("incomplete_details") or {}).get("reason"),
        *(notes.get(key) for key in ("finish_reason", "stop_reason", "done_reason", "status")),
    ]
    return next((_FAULTS[name] for reason in reasons if (name := str(reason).lower()) in _FAULTS), None)


def usage_of(message: BaseMessage, request: Request) -> Usage:
    """Tokens are estimated where the provider does not count them, so that a token budget still binds."""
    counts = message.usage_metadata if isinstance(message, AIMessage) else None
    if counts and counts["total_tokens"]:
        read, written = counts["input_tokens"], counts["output_tokens"]
    else:
        read, written = sum(len(turn["content"]) for turn in request.turns) // 4 + 1, len(message.text) // 4 + 1
    return {"calls": 1, "input_tokens": read, "output_tokens": written, "cost": None, "seconds": 0.0}


def price(usage: Usage, model: str, price_list: str | None = None) -> float | None:
    import genai_prices

    tokens = genai_prices.Usage(input_tokens=usage["input_tokens"], output_tokens=usage["output_tokens"])
    try:
        return float(genai_prices.calc_price(tokens, model, provider_id=price_list).total_price)
    except LookupError:
        return None


def message_in(error: BaseException) -> AIMessage | None:
    """Structured calls raise where plain ones return. This recovers the reply that such an error stands for."""
    names = {kind.__name__ for kind in type(error).__mro__}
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
