"""What the real clients send: temperatures, schemas, tools, windows and cache marks, wrapped or not."""

import asyncio
import json

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.callbacks import BaseCallbackHandler

from redraft import ModelSpec, Role, create_reflection_graph
from redraft.models.request import Request
from redraft.models.role import as_model
from redraft.testing import ScriptedModel, verdict
from tests.provider_server import Answer, ProviderServer, turns

TASK = {"task": "Say hi."}
BEDROCK = "bedrock_converse:us.anthropic.claude-sonnet-4-6"
RESPONSES = ModelSpec("openai:gpt-5.4", settings={"use_responses_api": True})


def run(spec, **options):
    return create_reflection_graph(spec, **options).invoke(TASK)["reflection"]


def look_up(word: str) -> str:
    """Looks a word up."""
    return f"{word} is a greeting"


def test_gemini_is_sent_no_temperature_unasked(provider):
    provider.script = ["one", verdict()]
    run("google_genai:gemini-flash-latest")
    assert "temperature" not in json.dumps([body["generationConfig"] for body in provider.requests])


@pytest.mark.parametrize("built", [False, True])
@pytest.mark.parametrize(("settings", "sent"), [({}, None), ({"reasoning_effort": "none"}, 0.2)])
def test_the_clients_own_validator_rules_on_a_temperature(provider, built, settings, sent):
    provider.script = ["one", verdict()]
    settings = {**settings, "profile": {"temperature": True}}
    model = init_chat_model("openai:gpt-5.5", **settings) if built else ModelSpec("openai:gpt-5.5", settings=settings)
    assert run(Role(model, temperature=0.2))["status"] == "verified"
    assert provider.requests[0].get("temperature") == sent


def test_a_server_that_refuses_a_schema_is_asked_without_it_from_then_on(provider):
    refusal = Answer("This response_format type is unavailable now", status=400)
    provider.script = [lambda _: refusal if "response_format" in provider.requests[-1] else verdict()]
    graph = create_reflection_graph("openai:deepseek-chat")
    assert [graph.invoke({**TASK, "draft": "one"})["reflection"]["status"] for _ in "ab"] == ["verified"] * 2
    assert ["response_format" in body for body in provider.requests] == [True, False, False]


def test_a_schema_is_kept_if_it_was_not_the_cause(provider):
    provider.script = [*[Answer("Bad schema or prompt", status=400)] * 2, verdict()]
    graph = create_reflection_graph("openai:x")
    assert [graph.invoke({**TASK, "draft": "one"})["reflection"]["status"] for _ in "ab"] == ["unverified", "verified"]
    assert "response_format" in provider.requests[-1]


@pytest.mark.parametrize(
    "spec",
    [
        *("openai:x", "azure_openai:x", "google_genai:gemini-flash-latest", "anthropic:claude-sonnet-5-6", "ollama:x"),
        *(RESPONSES, BEDROCK),
    ],
    ids=str,
)
def test_a_critic_calls_tools(provider, spec):
    provider.script = [Answer("Hi", thought="Let me see."), Answer(call=("look_up", {"word": "Hi"})), verdict()]
    report = run(spec, critic=Role(tools=[look_up]))
    assert (report["status"], report["output"]) == ("verified", "Hi")
    assert "Looks a word up." in json.dumps(provider.requests[1])
    assert "Hi is a greeting" in turns(provider.requests[2])[-1][1]


def test_a_server_that_refuses_tools_still_judges(provider):
    refusal = Answer("x does not support tools", status=400)
    provider.script = [lambda _: refusal if provider.requests[-1].get("tools") else verdict()]
    graph = create_reflection_graph("ollama:x", critic=Role(tools=[look_up]))
    assert [graph.invoke({**TASK, "draft": "one"})["reflection"]["status"] for _ in "ab"] == ["verified"] * 2
    assert ["format" in body for body in provider.requests] == [False, True, True]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda chat: chat.bind(seed=7, temperature=1.5),
        lambda chat: chat.bind(seed=7).with_config(tags=["mine"]),
        lambda chat: chat.with_retry().bind(seed=7),
        lambda chat: ScriptedModel([RuntimeError("down")]).with_fallbacks([chat.bind(seed=7)]).with_retry(),
    ],
)
def test_a_wrapped_model_plays_every_role(provider, wrap):
    provider.script = [
        "one",
        Answer(call=("look_up", {"word": "one"})),
        "Not JSON.",
        verdict("Flat."),
        "two",
        verdict(),
    ]
    model = Role(wrap(init_chat_model("openai:gpt-4.1")), temperature=0.5)
    report = run(model, reviser=model, critic=Role(model.model, temperature=0.5, tools=[look_up]))
    assert (report["status"], report["output"], report["usage"]["calls"]) == ("verified", "two", 6)
    assert report["usage"]["cost"] == pytest.approx(6 * (100 * 2 + 20 * 8) / 1e6)
    assert {(body["seed"], body["temperature"]) for body in provider.requests} == {(7, 0.5)}
    assert "tools" in provider.requests[1]
    assert "response_format" in provider.requests[3]


async def test_wrappers_keep_their_retries_fallbacks_and_callbacks(provider):
    class Starts(BaseCallbackHandler):
        count = 0

        def on_chat_model_start(self, *args, **kwargs):
            self.count += 1

    with ProviderServer(verdict()) as spare:
        provider.script, starts = [Answer("oops", status=500)], Starts()
        first = init_chat_model("openai:x", max_retries=0).with_retry(
            stop_after_attempt=2, wait_exponential_jitter=False
        )
        critic = first.with_fallbacks([init_chat_model("anthropic:claude-sonnet-4-6", base_url=spare.url)])
        graph = create_reflection_graph(ScriptedModel(["one"]), critic=critic.with_config(callbacks=[starts]))
        assert (await graph.ainvoke(TASK))["reflection"]["status"] == "verified"
    assert (len(provider.requests), starts.count) == (2, 3)
    assert "output_config" in spare.requests[0]


@pytest.mark.parametrize("spec", ["openai:x", "ollama:x", "anthropic:claude-sonnet-4-6", "google_genai:x"])
def test_one_graph_serves_two_event_loops(provider, spec):
    provider.keep_alive, provider.script = True, ["one", verdict(), "two", verdict()]
    graph = create_reflection_graph(spec)
    reports = [asyncio.run(graph.ainvoke(TASK))["reflection"] for _ in "ab"]
    assert [(report["output"], report["usage"]["calls"]) for report in reports] == [("one", 2), ("two", 2)]


@pytest.mark.parametrize(
    ("settings", "capabilities", "window"),
    [
        ({}, [], 4096),
        ({}, ["thinking"], 16384),
        ({"reasoning": False}, ["thinking"], 4096),
        ({"num_predict": 8000}, [], 8192),
        ({"num_ctx": 20000}, [], 20000),
    ],
)
def test_the_window_of_ollama_has_room_for_the_reply(provider, settings, capabilities, window):
    provider.script, provider.capabilities = ["one", verdict()], capabilities
    run(ModelSpec("ollama:x", settings=settings))
    assert provider.requests[0]["options"]["num_ctx"] == window


@pytest.mark.parametrize("spec", ["anthropic:claude-sonnet-4-6", BEDROCK])
def test_what_is_marked_for_the_cache_is_the_same_in_each_iteration(provider, spec):
    provider.script = ["one", verdict("Flat."), "two", verdict()]
    run(spec)

    def cached(body):
        text = json.dumps([body["system"], body["messages"]])
        marks = text.replace("cachePoint", "cache_control").split("cache_control")
        assert len(marks) == 3
        return marks[:2]

    writer, judge, writer_again, judge_again = map(cached, provider.requests)
    assert (writer, judge) == (writer_again, judge_again)
    assert "Say hi." in writer[1]
    assert "Say hi." in judge[1]


def test_a_task_that_is_sent_once_is_not_written_to_the_cache(provider):
    provider.script = ["one", verdict()]
    run("anthropic:claude-sonnet-4-6", max_iterations=1)
    assert "cache_control" not in json.dumps([body["messages"] for body in provider.requests])


@pytest.mark.parametrize("spec", ["openai:x", "anthropic:claude-sonnet-4-6", "google_genai:x", "ollama:x", BEDROCK])
def test_an_image_reaches_the_server(provider, spec):
    provider.script = ["A dot."]
    image = {"type": "image", "base64": "aW1hZ2Uh", "mime_type": "image/png"}
    (model := as_model(spec)).load()
    call = model.call(Request([{"role": "user", "content": "Look. Now."}], attachments=[image], opening="Look."), None)
    assert call.read(call.runnable.invoke(call.input)).text == "A dot."
    assert "aW1hZ2Uh" in json.dumps(provider.requests[0])
    assert turns(provider.requests[0])[-1][1].strip() == "Look. Now."


def test_an_image_is_not_sent_to_a_model_that_takes_none(provider):
    (model := as_model(ModelSpec("openai:x", settings={"profile": {"image_inputs": False}}))).load()
    image = {"type": "image", "base64": "aW1hZ2Uh", "mime_type": "image/png"}
    call = model.call(Request([{"role": "user", "content": "Look."}], attachments=[image]), None)
    with pytest.raises(RuntimeError, match="takes no image input"):
        call.runnable.invoke(call.input)
