"""Azure, Bedrock and Vertex AI, and a named model's own endpoint, key and settings, through the real clients."""

import asyncio
import json

import pytest
from google.oauth2.credentials import Credentials

from redraft import InputError, ModelSpec, create_reflection_graph
from redraft.models.providers import parse_spec
from redraft.testing import verdict
from tests.provider_server import Answer, ProviderServer

AZURE, BEDROCK = "azure_openai:gpt-5.4", "bedrock_converse:us.anthropic.claude-sonnet-4-6"
TASK = {"task": "Say hi."}


def run(spec, **options):
    return create_reflection_graph(spec, **options).invoke(TASK)["reflection"]


@pytest.mark.parametrize(
    ("spec", "path"), [(AZURE, "/openai/deployments/gpt-5.4/chat/completions?api-version="), (BEDROCK, "/model/us.")]
)
def test_a_cloud_model_drafts_judges_fails_and_is_priced(provider, spec, path):
    graph = create_reflection_graph(spec)
    provider.script = [Answer("busy", status=429), "one", verdict("Too flat."), Answer(drop=True), "two", verdict()]
    report = asyncio.run(graph.ainvoke(TASK))["reflection"]
    assert (report["status"], report["output"], report["usage"]["input_tokens"]) == ("verified", "two", 400)
    assert report["usage"]["cost"] > 0
    assert provider.paths[0].startswith(path)
    assert "strengths" in json.dumps({**provider.requests[2], "messages": "", "system": ""})

    for answer, calls in [(Answer("oops", status=500), 3), (Answer("No: loopback-azure loopback-aws", status=403), 1)]:
        provider.script, provider.requests = [answer], []
        report = graph.invoke(TASK)["reflection"]
        assert (report["stop_reason"], len(provider.requests)) == ("error", calls)
        assert "loopback-" not in report["error"]

    for finish, words in [("length", "cut off"), ("blocked", "blocked"), ("refused", "blocked|refused")]:
        provider.script = [Answer("one", finish=finish)]
        report = graph.invoke(TASK, context={"max_iterations": 1})["reflection"]
        assert report["status"] == "unverified"
        assert any(word in report["findings"][0]["issue"] for word in words.split("|"))


@pytest.mark.parametrize(("spec", "header"), [(AZURE, "api-key"), ("anthropic:claude-sonnet-4-6", "authorization")])
def test_each_role_has_its_own_server_and_key(provider, monkeypatch, spec, header):
    monkeypatch.setenv("JUDGE", "the-judges-own")
    with ProviderServer("one") as writer, ProviderServer(verdict(), Answer("No: the-judges-own", status=401)) as judge:
        graph = create_reflection_graph(
            ModelSpec("openai:qwen3", base_url=f"{writer.url}/v1"),
            critic=ModelSpec(spec, base_url=judge.url, api_key_env="JUDGE"),
        )
        assert graph.invoke(TASK)["reflection"]["status"] == "verified"
        assert "No: ***" in graph.invoke(TASK)["reflection"]["error"]
    assert writer.headers[0]["authorization"] == "Bearer unused"
    assert judge.headers[0][header].endswith("the-judges-own")
    assert provider.requests == []


def test_bedrock_takes_an_endpoint_but_its_client_sends_a_bearer_key_only_over_https(provider):
    with ProviderServer("one", verdict()) as own:
        assert run(ModelSpec(BEDROCK, base_url=own.url))["status"] == "verified"
        report = run(ModelSpec(BEDROCK, base_url=own.url, api_key_env="OPENAI_API_KEY"))
    assert "requires an HTTPS endpoint" in report["error"]
    assert (len(own.requests), len(provider.requests)) == (2, 0)


@pytest.mark.parametrize(
    ("name", "settings", "limit"),
    [
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", {}, 64000),
        ("anthropic.claude-unheard-of", {}, 4096),
        ("anthropic.claude-unheard-of", {"max_tokens": 50}, 50),
        ("anthropic.claude-unheard-of", {"model_kwargs": {"max_tokens": 50}}, 50),
    ],
)
def test_claude_on_bedrock_may_write_as_much_as_it_can(provider, name, settings, limit):
    provider.script = ["one", verdict()]
    assert run(ModelSpec(f"bedrock:{name}", settings=settings))["status"] == "verified"
    assert [body["max_tokens"] for body in provider.requests] == [limit] * 2


def test_a_bedrock_model_with_no_structured_output_can_be_the_critic(provider):
    provider.script = ["one", verdict()]
    assert run("bedrock:meta.llama3-1-70b-instruct-v1:0")["status"] == "verified"


def test_vertex_is_reached_through_geminis_client(provider):
    provider.script = [Answer("oops", status=503), "one", verdict()]
    settings = {"project": "team", "location": "europe-west4", "credentials": Credentials("loopback-token")}
    report = run(ModelSpec("google_vertexai:gemini-2.5-flash", base_url=provider.url, settings=settings))
    assert (report["status"], report["usage"]["calls"]) == ("verified", 3)
    assert report["usage"]["cost"] > 0
    assert "/projects/team/locations/europe-west4/" in provider.paths[0]
    assert provider.headers[0]["authorization"] == "Bearer loopback-token"


def test_gemini_needs_no_key_when_the_environment_chooses_vertex(monkeypatch):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    assert parse_spec("google_genai:x") == ("google_genai", "x")
    with pytest.raises(InputError, match="needs a key"):
        parse_spec("openai:x")


def test_settings_go_to_the_client(provider):
    provider.script = ["one", verdict()]
    settings = {"reasoning_effort": "low", "default_headers": {"X-Team": "a"}, "model_kwargs": {"user": "u"}}
    run(ModelSpec("openai:gpt-5.4", settings=settings))
    assert [(body["reasoning_effort"], body["user"]) for body in provider.requests] == [("low", "u")] * 2
    assert provider.headers[0]["X-Team"] == "a"


def test_a_bare_name_is_left_to_langchain(provider):
    provider.script = [Answer("oops", status=500)]
    assert run("claude-sonnet-4-6")["stop_reason"] == "error"
    assert provider.paths == ["/v1/messages"] * 3


def test_a_provider_that_only_langchain_lists_works(provider):
    provider.script = ["one", verdict()]
    spec = ModelSpec("langsmith:gpt-5.4", base_url=f"{provider.url}/v1", api_key_env="OPENAI_API_KEY")
    assert run(spec)["status"] == "verified"
    assert provider.paths == ["/v1/responses"] * 2


def test_the_retries_of_an_unlisted_client_do_not_multiply_ours(provider):
    gateway = ModelSpec("langsmith:gpt-5.4", base_url=f"{provider.url}/v1", api_key_env="OPENAI_API_KEY")
    for spec in (gateway, "anthropic_bedrock:us.anthropic.claude-sonnet-4-6"):
        provider.script, provider.requests = [Answer("oops", status=500)], []
        assert (run(spec)["stop_reason"], len(provider.requests)) == ("error", 3)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("groq:llama", "pip install langchain-groq"),
        ("cohere:command-a", "pip install langchain-cohere"),
        ("google_anthropic_vertex:claude", "conflicts with Redraft"),
        ("antropic:claude", "Did you mean anthropic:NAME"),
        (ModelSpec("azure_openai:x", base_url="http://127.0.0.1:9"), "Set OPENAI_API_VERSION"),
        (ModelSpec("openai:x", api_key_env="NO_SUCH_KEY"), "Set NO_SUCH_KEY"),
        (ModelSpec("ollama:x", settings={"num_predikt": 1}), "Did you mean num_predict"),
    ],
)
def test_a_model_that_cannot_work_names_the_next_step(spec, message):
    with pytest.raises(InputError, match=message):
        create_reflection_graph(spec)


def test_a_setting_that_the_client_rejects_is_named_without_the_key(provider):
    report = run(ModelSpec("openai:x", settings={"n": 0}, api_key_env="OPENAI_API_KEY"))
    assert report["error"].endswith("n must be at least 1.")
    assert provider.requests == []
