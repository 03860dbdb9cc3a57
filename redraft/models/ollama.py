"""Ollama silently drops the start of a prompt that overflows, so the window is always set to hold it and its reply."""

import json
from dataclasses import dataclass
from typing import Any

from redraft.errors import ProviderError
from redraft.models.request import Request

REPLY_TOKENS = 2048
THINKING_TOKENS = 8192
ATTACHMENT_TOKENS = 1500


@dataclass(frozen=True)
class Window:
    longest: int | None = None
    """The longest that the model was trained for."""
    thinks: bool = False

    def size(self, chat: Any, request: Request) -> int:
        texts = [*(turn["content"] for turn in request.turns), *map(json.dumps, request.tools)]
        prompt = sum(len(text.encode()) for text in texts) * 2 // 5 + ATTACHMENT_TOKENS * len(request.attachments)
        if self.longest and prompt >= self.longest:
            raise ProviderError(
                f"the prompt of about {prompt} tokens exceeds its window of {self.longest}. "
                "Shorten the input, or choose a model with a longer window."
            )
        thinks = self.thinks if chat.reasoning is None else bool(chat.reasoning)
        reply = max(0, chat.num_predict or 0) or REPLY_TOKENS + THINKING_TOKENS * thinks
        # Powers of two, because each new size reloads the model.
        size = max(4096, 1 << (prompt + reply).bit_length())
        return max(min(size, self.longest or size), chat.num_ctx or 0)


def window_of(chat: Any) -> Window:
    import httpx
    import ollama

    options = {**(chat.client_kwargs or {}), **(chat.sync_client_kwargs or {}), "timeout": 30}
    try:
        if (url := httpx.URL(chat.base_url or "")).username:
            options["auth"] = url.username, url.password
        shown = ollama.Client(chat.base_url, **options).show(chat.model)
    except Exception:  # The request that follows reports the cause better.
        return Window()
    lengths = (int(value) for key, value in (shown.modelinfo or {}).items() if key.endswith(".context_length"))
    return Window(next(lengths, None), "thinking" in (shown.capabilities or ()))
