"""The clients that no extra installs. These tests are skipped unless all of them have been installed by hand."""

import asyncio
import json
from dataclasses import replace

import pytest

from redraft import InputError, ModelSpec, Price, Role, create_reflection_graph
from redraft.models.providers import connect
from redraft.models.quirks import PROVIDERS
from redraft.testing import verdict
from tests.provider_server import Answer

TASK = {"task": "Say hi."}
MODELS = ["openrouter:openai/gpt-4o", "deepseek:deepseek-chat", "groq:llama-3.3-70b-versatile"]
MODELS += ["mistralai:mistral-large-latest", "xai:grok-4"]

for prefix in [*(model.partition(":")[0] for model in MODELS), "huggingface"]:
    pytest.importorskip(PROVIDERS[prefix].module)


@pytest.fixture(params=MODELS)
def spec(request, provider):
    return ModelSpec(request.param, base_url=f"{provider.url}/v1", api_key_env="OPENAI_API_KEY")


def error(status, code=None):
    return Answer(status=status, body={"error": {"message": "Not now.", "code": code or status}})


def test_it_drafts_judges_and_is_priced_from_one_event_loop_after_another(provider, spec):
    graph = create_reflection_graph(spec, critic=Role(spec, temperature=0.2))
    provider.keep_alive = True
    for _ in range(2):
        provider.script, provider.requests = ["one", verdict()], []
        report = asyncio.run(graph.ainvoke(TASK))["reflection"]
        assert (report["status"], report["usage"]["input_tokens"], len(provider.requests)) == ("verified", 200, 2)
        assert report["usage"]["cost"] > 0
    assert provider.headers[0]["authorization"] == "Bearer sk-loopback-openai"
    assert provider.requests[1]["temperature"] == 0.2
    assert "strengths" in json.dumps(provider.requests[1]["tools"])


@pytest.mark.parametrize(
    ("answer", "calls"),
    [(error(500), 3), (error(429), 3), (error(401), 1), (error(400), 1), (error(200, 502), 3), (error(200, 400), 1)],
)
def test_only_the_loop_retries_and_the_cause_is_named(provider, spec, answer, calls):
    provider.script = [answer]
    assert create_reflection_graph(spec).invoke(TASK)["reflection"]["error"].endswith(": Not now.")
    assert len(provider.requests) == calls


@pytest.mark.parametrize(("finish", "words"), [("length", "cut off"), ("error", "ended early"), (None, "ended early")])
def test_a_reply_that_is_not_whole_is_noticed(provider, spec, finish, words):
    provider.script = [Answer("one", finish=finish)]
    report = create_reflection_graph(spec).invoke(TASK, context={"max_iterations": 1})["reflection"]
    assert words in report["findings"][0]["issue"]


def test_a_dropped_connection_is_retried_and_a_slow_reply_is_waited_for(provider, spec):
    provider.script = [Answer(drop=True), Answer("one", delay=5.5), verdict()]
    report = create_reflection_graph(spec).invoke(TASK)["reflection"]
    assert (report["status"], report["output"], len(provider.requests)) == ("verified", "one", 3)


def test_cached_input_is_priced_as_cached(provider, spec):
    provider.script = [Answer("one", usage={"prompt_tokens_details": {"cached_tokens": 80}}), verdict()]
    graph = create_reflection_graph(replace(spec, price=Price(input=1, output=0, cached_input=0)))
    assert graph.invoke(TASK)["reflection"]["usage"]["cost"] == pytest.approx(120e-6)


def test_an_error_inside_a_stream_is_retried_and_named_if_the_client_keeps_it(provider, spec):
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "x", "choices": []}
    event = json.dumps(chunk | error(200, 502).body)
    provider.script = [Answer(body=f"data: {event}\n\n", headers={"content-type": "text/event-stream"})]
    graph = create_reflection_graph(replace(spec, settings={"streaming": True}))
    cause = "No generations found in stream." if spec.spec.startswith("mistralai") else "HTTP 502: Not now."
    assert graph.invoke(TASK)["reflection"]["error"].endswith(cause)
    assert len(provider.requests) == 3


def test_hugging_faces_pipeline_is_told_to_leave_the_prompt_out(monkeypatch):
    def load(**arguments):
        raise ValueError(arguments["pipeline_kwargs"])

    monkeypatch.setattr("langchain_huggingface.HuggingFacePipeline.from_model_id", load)
    for settings, limit in [({"max_tokens": 9}, 9), ({}, 2048)]:
        with pytest.raises(InputError, match=f"'max_new_tokens': {limit}, 'return_full_text': False"):
            connect("huggingface", "a/b", ModelSpec("huggingface:a/b", settings=settings))


def test_hugging_faces_endpoint_gets_room_and_no_argument_that_it_would_send_on(provider):
    settings = {"backend": "endpoint", "huggingfacehub_api_token": "loopback"}
    chat = connect("huggingface", "a/b", ModelSpec("huggingface:a/b", settings=settings))
    assert (chat.max_tokens, chat.model_kwargs) == (2048, {})
    with pytest.raises(InputError, match="use openai:NAME"):
        create_reflection_graph(ModelSpec("huggingface:a/b", base_url=provider.url))
