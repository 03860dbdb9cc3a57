"""The real LangChain clients, against a loopback server that speaks each provider's wire format."""

import asyncio
import json
import time

import pytest

from redraft import InputError, Role, create_reflection_graph
from redraft.models.providers import default_spec
from redraft.models.quirks import PROVIDERS
from redraft.runtime import retries
from redraft.testing import verdict
from tests.provider_server import Answer, turns

HOSTED = ["openai:gpt-4.1-mini", "google_genai:gemini-3.1-pro-preview", "anthropic:claude-sonnet-4-6"]
every_provider = pytest.mark.parametrize("spec", [*HOSTED, "ollama:llama3"])


def run(spec, task="Say hi.", **options):
    return create_reflection_graph(spec, **options).invoke({"task": task})["reflection"]


@every_provider
@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_run_goes_through_the_real_client(provider, spec, asynchronous):
    provider.script = ["one", verdict("Too flat."), "two", verdict()]
    graph, inputs = create_reflection_graph(spec), {"task": "Say hi."}
    report = (asyncio.run(graph.ainvoke(inputs)) if asynchronous else graph.invoke(inputs))["reflection"]

    assert (report["status"], report["output"], report["error"]) == ("verified", "two", None)
    assert (report["usage"]["calls"], report["usage"]["input_tokens"], report["usage"]["output_tokens"]) == (4, 400, 80)
    assert report["usage"]["cost"] > 0 if spec in HOSTED else report["usage"]["cost"] == 0
    for request in provider.requests:
        roles = [role for role, _ in turns(request) if role != "system"]
        assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
        assert '"temperature"' not in json.dumps(request)
    structure = {key: value for key, value in provider.requests[1].items() if key not in ("messages", "contents")}
    assert '"strengths": {' in json.dumps(structure)


@every_provider
def test_each_role_sends_its_own_temperature(provider, spec):
    provider.script = ["one", verdict()]
    run(Role(spec, temperature=0.7), critic=Role(temperature=0.25))
    assert '"temperature": 0.7' in json.dumps(provider.requests[0])
    assert '"temperature": 0.25' in json.dumps(provider.requests[1])


def test_a_model_that_rejects_temperature_is_never_sent_one(provider):
    provider.script = ["one", verdict()]
    assert run(Role("anthropic:claude-sonnet-5", temperature=0.7))["status"] == "verified"
    assert "temperature" not in provider.requests[0]


@every_provider
def test_a_cut_off_draft_is_named_and_never_verified(provider, spec):
    provider.script = [Answer("half a thou", finish="length")]
    report = run(spec, max_iterations=1)
    assert (report["status"], report["output"]) == ("unverified", "half a thou")
    assert "cut off" in report["findings"][0]["issue"]


@pytest.mark.parametrize("spec", HOSTED)
@pytest.mark.parametrize("finish", ["blocked", "refused"])
def test_a_blocked_or_refused_reply_is_named_and_never_verified(provider, spec, finish):
    provider.script = [Answer("I cannot help.", finish=finish)]
    report = run(spec, critic=None, checks=[lambda draft: None], max_iterations=1)
    assert report["status"] == "unverified"
    assert any(word in report["findings"][0]["issue"] for word in ("blocked", "refused"))


@every_provider
@pytest.mark.parametrize("spoilt", [Answer(verdict(), finish="length"), "{not json", "Looks fine to me."])
def test_a_spoilt_verdict_is_asked_for_again_and_both_calls_are_counted(provider, spec, spoilt):
    provider.script = ["one", spoilt, verdict()]
    report = run(spec)
    assert (report["status"], report["usage"]["calls"], report["usage"]["input_tokens"]) == ("verified", 3, 300)


@every_provider
@pytest.mark.parametrize("fault", [Answer("busy", status=429), Answer("oops", status=503), Answer(drop=True)])
def test_a_passing_fault_is_retried(provider, spec, fault):
    provider.script = [fault, "one", verdict()]
    assert run(spec)["status"] == "verified"


@every_provider
def test_retries_are_bounded_and_not_stacked(provider, spec):
    provider.script = [Answer("oops", status=500)]
    assert run(spec)["stop_reason"] == "error"
    assert len(provider.requests) == retries.ATTEMPTS


@pytest.mark.parametrize("spec", HOSTED)
def test_a_retry_after_beyond_the_time_budget_is_not_waited_for(provider, spec):
    provider.script = ["one", Answer("busy", status=429, headers={"retry-after": "50"})]
    report = run(spec, time_budget=40)
    assert (report["stop_reason"], report["output"], len(provider.requests)) == ("time_budget", "one", 2)


@pytest.mark.parametrize("spec", HOSTED)  # Ollama's client keeps no headers.
def test_retry_after_is_honoured(provider, spec):
    moments = []

    def busy(_):
        moments.append(time.monotonic())
        return Answer("busy", status=429, headers={"retry-after": "0.2"})

    provider.script = [busy]
    run(spec)
    assert moments[1] - moments[0] >= 0.2


@every_provider
@pytest.mark.parametrize("status", [400, 401, 404])
def test_a_refused_request_is_not_retried_and_shows_no_key(provider, spec, status):
    provider.script = [Answer("No good:\nsk-loopback-openai loopback-google", status=status)]
    report = run(spec)
    assert (report["stop_reason"], len(provider.requests)) == ("error", 1)
    assert "No good" in report["error"]
    assert "\n" not in report["error"]
    assert "loopback-" not in json.dumps(report)


@every_provider
@pytest.mark.parametrize(("limit", "reason"), [("call_timeout", "error"), ("time_budget", "time_budget")])
def test_a_call_that_hangs_is_cut_and_the_draft_comes_back(provider, spec, limit, reason):
    provider.script = [Answer(verdict(), delay=600)]
    result = create_reflection_graph(spec, **{limit: 0.3}).invoke({"task": "Say hi.", "draft": "one"})
    report = result["reflection"]
    assert (report["status"], report["stop_reason"], report["output"]) == ("unverified", reason, "one")


@every_provider
@pytest.mark.parametrize("reply", ["<think>Hm.</think>\n\none", Answer("one", thought="Hm.")])
def test_only_the_answer_is_the_draft(provider, spec, reply):
    provider.script = [reply, Answer(verdict(), thought="{Hm.}")]
    report = run(spec)
    assert (report["status"], report["output"]) == ("verified", "one")


@every_provider
def test_an_empty_reply_is_named_and_is_not_sent_back_as_an_empty_turn(provider, spec):
    provider.script = ["", "two", verdict()]
    report = run(spec)
    assert (report["iterations"][0]["findings"][0]["issue"], report["output"]) == ("The reply was empty.", "two")
    assert all(text for request in provider.requests for _, text in turns(request))


@pytest.mark.parametrize("spec", HOSTED)
@pytest.mark.parametrize("finish", ["blocked", "refused"])
def test_a_blocked_or_refused_verdict_is_not_a_pass(provider, spec, finish):
    provider.script = ["one", Answer(verdict(), finish=finish)]
    report = run(spec)
    assert (report["status"], report["stop_reason"], report["output"]) == ("unverified", "error", "one")


@every_provider
def test_a_draft_beyond_the_critics_window_comes_back_with_the_cause(provider, spec):
    provider.script = ["one", Answer("The prompt is longer than the context window.", status=400)]
    report = run(spec)
    assert (report["status"], report["output"], len(provider.requests)) == ("unverified", "one", 2)
    assert "longer than the context window" in report["error"]


def test_half_of_an_emoji_does_not_stop_the_run(provider):
    provider.script = ["Hi \ud83d", verdict()]
    report = run(HOSTED[0])
    assert (report["status"], report["output"]) == ("verified", "Hi \ufffd")


def test_the_window_of_ollama_is_set_to_hold_the_prompt(provider):
    provider.script = ["one", verdict()]
    run("ollama:llama3", task="word " * 9000)
    assert provider.requests[0]["options"]["num_ctx"] == 32768


def test_a_prompt_beyond_the_window_of_ollama_is_never_sent(provider):
    provider.window = 2048
    assert "exceeds its window" in run("ollama:llama3", task="word " * 9000)["error"]
    assert provider.requests == []


def test_a_cost_budget_stops_the_next_call(provider):
    provider.script = ["one", verdict()]
    report = run(HOSTED[0], cost_budget=1e-9)
    assert (report["stop_reason"], report["output"], len(provider.requests)) == ("cost_budget", "one", 1)


def test_a_cost_budget_is_refused_for_a_model_with_no_price(provider):
    with pytest.raises(InputError, match="No price is known"):
        run("openai:homemade", cost_budget=1)


def test_the_default_model_follows_the_environment(monkeypatch):
    assert default_spec() == "local"
    monkeypatch.setenv("GEMINI_API_KEY", "x")
    assert default_spec().startswith("google_genai:")
    monkeypatch.setenv("REDRAFT_MODEL", "ollama:llama3")
    assert default_spec() == "ollama:llama3"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("acme:big", "Unknown provider"),
        ("openai:", "has no name"),
        ("openai:gpt-5.4", "Set OPENAI_API_KEY"),
        ("local:missing.gguf", "no model file"),
        (f"local:{__file__}", "not a GGUF file"),
    ],
)
def test_a_spec_that_cannot_work_is_refused_at_once(spec, message):
    with pytest.raises(InputError, match=message):
        create_reflection_graph(spec)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr("redraft.models.providers.find_spec", lambda name: name != PROVIDERS["ollama"].module)
    with pytest.raises(InputError, match=r"pip install '\.\[ollama\]'"):
        create_reflection_graph("ollama:llama3")
