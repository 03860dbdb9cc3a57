"""The client for the embedded engine, and its settings for one request."""

import os
from typing import Any

from langchain_core.language_models import BaseChatModel

from redraft.models.local import engine, weights
from redraft.models.request import Request

LOCAL_REPLY_TOKENS = 1024
SAMPLING_TEMPERATURE = 0.8
# Granite is so sure of each token that the engine's usual cut-offs leave no other, and every sample is the same.
GRANITE_TEMPERATURE, GRANITE_CUT_OFFS = 1.4, {"top_p": 1, "min_p": 0.005}


def connect(name: str) -> BaseChatModel:
    """This may download a model, so it is called at the first request and off the event loop."""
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
        http_socket_options=(),
        http_client=openai.DefaultHttpxClient(trust_env=False),
        http_async_client=openai.DefaultAsyncHttpxClient(trust_env=False),
        default_headers={"Connection": "close"},
    )


def local_reply_tokens() -> int:
    return int(os.environ.get("REDRAFT_LOCAL_REPLY_TOKENS") or LOCAL_REPLY_TOKENS)


def local_fields(model: str, request: Request) -> dict[str, Any]:
    """The first draft is greedy, and later ones are seeded samples, so a run can be repeated."""
    body: dict[str, Any] = {"seed": request.sample}
    temperature = SAMPLING_TEMPERATURE if request.sample else 0.0
    if request.sample and model.startswith(weights.DEFAULT.partition("/")[2]):
        temperature, body = GRANITE_TEMPERATURE, body | GRANITE_CUT_OFFS
    if not request.schema:  # A verdict's schema bounds its length.
        body["max_tokens"] = local_reply_tokens()
    if request.language:
        body["grammar"] = engine.fenced_block_grammar(request.language)
    return {"temperature": temperature, "extra_body": body}
