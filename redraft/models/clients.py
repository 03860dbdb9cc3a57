"""Builds the LangChain client for a provider, and fits it to one request."""

import importlib
import os
from typing import Any

from langchain_core.language_models import BaseChatModel

from redraft.errors import ProviderError
from redraft.models.local import engine
from redraft.models.providers import PROVIDERS, compatible_server
from redraft.models.request import Request
from redraft.models.spec import ModelSpec

LOCAL_REPLY_TOKENS = 1024
SAMPLING_TEMPERATURE = 0.8
OLLAMA_REPLY_TOKENS = 2048


def connect(prefix: str, name: str, spec: ModelSpec) -> BaseChatModel:
    """This may download a model, so it is called at the first request and off the event loop."""
    if prefix == "local":
        return _embedded(name)
    provider = PROVIDERS[prefix]
    arguments = {"model": name, **provider.arguments}
    if prefix == "openai" and (url := spec.base_url or compatible_server()):
        key = (not spec.base_url and os.environ.get("OPENAI_API_KEY")) or "unused"
        arguments |= {"base_url": url, "api_key": key, "use_responses_api": False}
    if spec.base_url:
        arguments["base_url"] = spec.base_url
    if spec.api_key_env:
        arguments["api_key"] = os.environ[spec.api_key_env]
    arguments |= spec.settings
    client: BaseChatModel = getattr(importlib.import_module(provider.module), provider.client)(**arguments)
    return client


def _embedded(name: str) -> BaseChatModel:
    import openai
    from langchain_openai import ChatOpenAI
    from pydantic import SecretStr

    running = engine.start(name)
    return ChatOpenAI(
        model=running.model,
        base_url=running.url,
        api_key=SecretStr(running.key),
        max_retries=0,
        use_responses_api=False,
        # A proxy from the environment must not see these prompts, and a kept connection would outlive its loop.
        openai_proxy=None,
        http_client=openai.DefaultHttpxClient(trust_env=False),
        http_async_client=openai.DefaultAsyncHttpxClient(trust_env=False),
        default_headers={"Connection": "close"},
    )


def timeout_fields(prefix: str, request: Request) -> dict[str, Any]:
    if prefix == "google_genai":  # Gemini refuses a deadline under ten seconds.
        return {"timeout": request.timeout and max(10.0, request.timeout)}
    return {} if prefix == "ollama" else {"model_kwargs": {"timeout": request.timeout}}


def local_reply_tokens() -> int:
    return int(os.environ.get("REDRAFT_LOCAL_REPLY_TOKENS") or LOCAL_REPLY_TOKENS)


def local_fields(request: Request) -> dict[str, Any]:
    """The first draft is greedy, and later ones are seeded samples, so a run can be repeated."""
    body: dict[str, Any] = {"seed": request.sample}
    if not request.schema:  # A verdict's schema bounds its length.
        body["max_tokens"] = local_reply_tokens()
    if request.language:
        body["grammar"] = engine.fenced_block_grammar(request.language)
    return {"temperature": SAMPLING_TEMPERATURE if request.sample else 0.0, "extra_body": body}


def ollama_limit(chat: Any) -> int | None:
    """The longest window that the model was trained for."""
    try:
        facts = chat._client.show(chat.model).modelinfo or {}
    except Exception:  # The request that follows reports the cause better.
        return None
    return next((int(value) for key, value in facts.items() if key.endswith(".context_length")), None)


def ollama_fields(request: Request, limit: int | None) -> dict[str, Any]:
    """Ollama silently drops the start of a prompt that overflows, so the window is always set to hold it."""
    tokens = sum(len(turn["content"].encode()) for turn in request.turns) * 2 // 5
    if limit and tokens >= limit:
        raise ProviderError(
            f"the prompt of about {tokens} tokens exceeds its window of {limit}. "
            "Shorten the input, or choose a model with a longer window."
        )
    # Powers of two, because each new size reloads the model.
    window = max(4096, 1 << (tokens + OLLAMA_REPLY_TOKENS).bit_length())
    return {"num_ctx": min(window, limit or window)}
