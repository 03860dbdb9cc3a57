"""What is made of a reply: its answer, whether it is whole, and its cost."""

import pytest
from langchain_core.messages import AIMessage

from redraft import ModelSpec, Price, create_reflection_graph
from redraft.models.replies import answer_of, fault_of
from redraft.models.request import Request
from redraft.models.role import as_model
from redraft.testing import verdict
from tests.provider_server import Answer

TASK = {"task": "Say hi."}


def first_draft(spec):
    graph = create_reflection_graph(spec, critic=None, checks=[lambda draft: None], max_iterations=1)
    return graph.invoke(TASK)["reflection"]


@pytest.mark.filterwarnings("ignore:.*is not a valid FinishReason")
@pytest.mark.parametrize(
    ("spec", "finish"),
    [
        ("google_genai:x", "CONTINUATION"),
        ("google_genai:x", None),
        ("anthropic:claude-sonnet-4-6", "pause_turn"),
        ("openai:x", "insufficient_system_resource"),
        ("openai:x", None),
        (ModelSpec("openai:x", settings={"streaming": True}), None),
        (ModelSpec("openai:x", settings={"use_responses_api": True}), "length"),
        ("ollama:x", None),
    ],
)
def test_only_a_known_good_ending_is_whole(provider, spec, finish):
    provider.script = [Answer("half a thou", finish=finish)]
    report = first_draft(spec)
    assert (report["status"], report["output"]) == ("unverified", "half a thou")
    assert "ended early" in report["findings"][0]["issue"]


def test_a_server_that_never_gives_an_ending_can_be_trusted(provider):
    provider.script = [Answer("one", finish=None)]
    assert first_draft(ModelSpec("openai:x", settings={"require_finish_signal": False}))["status"] == "verified"


@pytest.mark.parametrize("reason", ["COMPLETE", "eos", "stopstop"])
def test_other_providers_words_for_a_whole_reply_are_known(reason):
    assert fault_of(AIMessage("one", response_metadata={"finish_reason": reason})) is None


@pytest.mark.parametrize("text", ["Hm.\n</think>\n\none", "Hm.</think>one", "so it is 4</think>\none"])
def test_thinking_with_no_opening_tag_is_dropped(text):
    assert answer_of(AIMessage(text)) == "one"


@pytest.mark.parametrize(
    "text",
    [
        'text.split("</think>")[1]',
        "Such a model ends with </think> and then answers.",
        "The closing tag is </think>",
        "```text\nHm.\n</think>\n```",
        "For example:\n<think>\nHm.\n</think>\nHi",
    ],
)
def test_a_draft_about_the_tag_is_kept_whole(text):
    assert answer_of(AIMessage(text)) == text


def test_tokens_are_counted_when_the_caller_streams(provider):
    provider.script = ["one", verdict()]
    parts = create_reflection_graph("openai:x").stream(TASK, stream_mode=["messages", "values"])
    usage = [part for mode, part in parts if mode == "values"][-1]["reflection"]["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (200, 40)


def test_tokens_are_counted_when_the_draft_streams(provider):
    provider.script = ["one"]
    (model := as_model(ModelSpec("openai:x", settings={"streaming": True}))).load()
    call = model.call(Request([{"role": "user", "content": "Hi."}], stream=True), None)
    assert call.read(call.runnable.invoke(call.input)).usage["input_tokens"] == 100
    assert provider.requests[0]["stream"]


WRITTEN = {"cache_creation_input_tokens": 400, "cache_read_input_tokens": 1000}
BY_DURATION = {**WRITTEN, "cache_creation": {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 100}}
CLAUDE = "anthropic:claude-sonnet-4-6"


@pytest.mark.parametrize(
    ("spec", "usage", "millionths"),
    [
        ("openai:gpt-4.1", {"prompt_tokens_details": {"cached_tokens": 80}}, 20 * 2 + 80 * 0.5 + 20 * 8),
        ("google_genai:gemini-2.5-flash", {"cachedContentTokenCount": 80}, 20 * 0.3 + 80 * 0.03 + 20 * 2.5),
        (CLAUDE, WRITTEN, 100 * 3 + 1000 * 0.3 + 400 * 3.75 + 20 * 15),
        (CLAUDE, BY_DURATION, 100 * 3 + 1000 * 0.3 + 300 * 3.75 + 100 * 6 + 20 * 15),
        (ModelSpec(CLAUDE, price=Price(1, 10)), WRITTEN, 1500 * 1 + 20 * 10),
        (ModelSpec(CLAUDE, price=Price(1, 10, 0.5, 2)), BY_DURATION, 100 * 1 + 1000 * 0.5 + 400 * 2 + 20 * 10),
        (ModelSpec("ollama:x", price=Price(1, 10)), {}, 100 * 1 + 20 * 10),
    ],
)
def test_cached_input_is_priced_as_cached_and_an_own_price_wins(provider, spec, usage, millionths):
    provider.script = [Answer("one", usage=usage)]
    assert first_draft(spec)["usage"]["cost"] == pytest.approx(millionths / 1e6)


def test_a_deployment_is_priced_as_the_model_that_it_serves(provider):
    choice = {"index": 0, "message": {"role": "assistant", "content": "one"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    provider.script = [Answer(body={"model": "gpt-4.1-2025-04-14", "choices": [choice], "usage": usage})]
    assert first_draft("azure_openai:our-writer")["usage"]["cost"] == pytest.approx((100 * 2 + 20 * 8) / 1e6)


def test_the_default_anthropic_model_has_room_and_takes_a_cost_budget_with_a_price(provider):
    provider.script = ["one", verdict()]
    graph = create_reflection_graph(ModelSpec("anthropic:claude-sonnet-5-6", price=Price(2, 10)), cost_budget=1)
    assert graph.invoke(TASK)["reflection"]["status"] == "verified"
    assert provider.requests[0]["max_tokens"] > 4096
