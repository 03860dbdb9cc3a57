"""Each provider's errors, as its real client raises them, and what the rows of a batch do about them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.exceptions import EventStreamError
from google.oauth2.credentials import Credentials

from redraft import ModelSpec, create_reflection_graph
from redraft.models.failures import Failure, classify
from redraft.models.limiter import Limiter
from redraft.models.request import Request
from redraft.models.role import as_model
from redraft.runtime.waiting import Blocking
from redraft.testing import verdict
from tests.provider_server import Answer

TASK = {"task": "Say hi."}
GEMINI, CLAUDE = "google_genai:x", "anthropic:claude-sonnet-4-6"
BEDROCK = "bedrock_converse:amazon.x"
STREAMING_CLAUDE = ModelSpec(CLAUDE, settings={"streaming": True})
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "17.5s"}


def error(status, message="No.", **more):
    return Answer(status=status, body={"error": {"message": message, **more}})


def in_stream(kind):
    event = json.dumps({"type": "error", "error": {"type": kind, "message": "No."}})
    return Answer(body=f"event: error\ndata: {event}\n\n", headers={"content-type": "text/event-stream"})


def model_error(message="No.", **more):
    return Answer(status=424, headers={"x-amzn-errortype": "ModelErrorException"}, body={"message": message, **more})


def quota(name):
    return error(429, code=429, details=[{"violations": [{"quotaId": f"GenerateRequests{name}"}]}, RETRY_INFO])


@pytest.mark.parametrize(
    ("spec", "answer", "failure"),
    [
        (GEMINI, quota("PerMinutePerProject"), Failure("throttled", 17.5)),
        (GEMINI, quota("PerDayPerProject"), Failure("fatal")),
        (GEMINI, error(400, code=400, details=[{"reason": "API_KEY_INVALID"}]), Failure("fatal")),
        (CLAUDE, error(400, "Your credit balance is too low to access the API."), Failure("fatal")),
        (CLAUDE, error(529, type="overloaded_error"), Failure("throttled")),
        (
            "openai:x",
            Answer(status=429, headers={"retry-after-ms": "2500", "retry-after": "3"}),
            Failure("throttled", 2.5),
        ),
        ("openai:x", Answer(status=429, headers={"retry-after": "soon"}), Failure("throttled")),
        ("openai:x", error(429, code="insufficient_quota"), Failure("fatal")),
        ("openai:x", error(429, "Request too large for x on tokens per min"), Failure("request")),
        ("openai:x", error(200, code="429"), Failure("throttled")),
        ("openai:x", error(200, code=400), Failure("request")),
        (STREAMING_CLAUDE, in_stream("timeout_error"), Failure("passing")),
        (STREAMING_CLAUDE, in_stream("billing_error"), Failure("fatal")),
        (STREAMING_CLAUDE, in_stream("permission_error"), Failure("fatal")),
        (STREAMING_CLAUDE, Answer(body="\n", headers={"content-type": "text/event-stream"}), Failure("passing")),
        ("openai:x", error(498, code="capacity_exceeded"), Failure("throttled")),
        ("ollama:x", Answer(body={"error": "unexpected EOF"}), Failure("passing")),
        (BEDROCK, Answer(status=429, headers={"retry-after": "4"}), Failure("throttled", 4)),
        (BEDROCK, model_error(), Failure("request")),
        (BEDROCK, model_error(originalStatusCode=400), Failure("request")),
        (BEDROCK, model_error(originalStatusCode=503), Failure("passing")),
        (BEDROCK, model_error("An unexpected error. Try your request again."), Failure("passing")),
        ("openai:x", error(409), Failure("passing")),
        (CLAUDE, error(409), Failure("passing")),
        (CLAUDE, Answer(status=400, headers={"x-should-retry": "true"}), Failure("passing")),
        (CLAUDE, Answer(status=500, headers={"x-should-retry": "false"}), Failure("request")),
        (CLAUDE, error(200, type="overloaded_error"), Failure("throttled")),
        (CLAUDE, error(200, type="not_found_error"), Failure("fatal")),
        ("openai:grok", Answer(status=400, body={"error": "Incorrect API key provided."}), Failure("fatal")),
        ("openai:grok", Answer(status=429, body={"error": "You used all available credits."}), Failure("fatal")),
        ("openai:x", error(400, "x is not a valid model ID"), Failure("fatal")),
        ("openai:x", error(400, "Model Not Exist"), Failure("fatal")),
        ("openai:x", error(400, type="invalid_model"), Failure("fatal")),
        ("openai:x", error(400, code="model_decommissioned"), Failure("fatal")),
    ],
)
def test_an_error_is_read_as_its_provider_means_it(provider, spec, answer, failure):
    provider.script = [answer]
    (model := as_model(spec)).load()
    call = model.call(Request([{"role": "user", "content": "Hi."}]), None)
    with pytest.raises(Exception) as raised:
        call.runnable.invoke(call.input)
    assert (classify(raised.value), len(provider.requests)) == (failure, 1)


@pytest.mark.parametrize("code", ["serviceUnavailableException", "modelTimeoutException"])
def test_an_outage_inside_a_bedrock_stream_may_pass(code):
    assert classify(EventStreamError({"Error": {"Code": code}}, "ConverseStream")) == Failure("passing")


def test_a_google_sign_in_that_has_lapsed_stops_every_call(provider):
    settings = {"project": "team", "location": "global", "credentials": Credentials(token=None)}
    (model := as_model(ModelSpec("google_vertexai:x", base_url=provider.url, settings=settings))).load()
    call = model.call(Request([{"role": "user", "content": "Hi."}]), None)
    with pytest.raises(Exception, match="refresh") as raised:
        call.runnable.invoke(call.input)
    assert classify(raised.value) == Failure("fatal")


def test_the_wait_is_the_one_that_gemini_names(provider, monkeypatch):
    waits = []

    async def sleep(self, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Blocking, "sleep", sleep)
    provider.script = [quota("PerMinute"), "one", verdict()]
    assert create_reflection_graph(GEMINI).invoke(TASK)["reflection"]["status"] == "verified"
    assert waits == [17.5]


@pytest.mark.parametrize("spec", ["openai:x", ModelSpec("openai:x", settings={"use_responses_api": True}), CLAUDE])
def test_an_error_inside_a_200_is_named_and_retried_if_it_may_pass(provider, spec):
    graph, upstream = create_reflection_graph(spec), error(200, "Upstream is down.", code="server_error")
    provider.script = [upstream, "one", upstream, verdict()]
    assert graph.invoke(TASK)["reflection"]["status"] == "verified"

    provider.script, provider.requests = ["one", error(200, "Not allowed here.", code=400)], []
    assert graph.invoke(TASK)["reflection"]["error"].endswith("failed: HTTP 400: Not allowed here.")
    assert len(provider.requests) == 2


def test_a_response_with_nothing_in_it_is_retried_and_costs_no_iteration(provider):
    graph, upstream = create_reflection_graph(GEMINI), error(200, code=503)
    provider.script = [upstream, "one", upstream, verdict()]
    assert asyncio.run(graph.ainvoke(TASK, context={"max_iterations": 1}))["reflection"]["status"] == "verified"

    provider.script, provider.requests = [upstream], []
    assert "held no reply" in graph.invoke(TASK)["reflection"]["error"]
    assert len(provider.requests) == 3


def batch(rows, limiter, **options):
    graph = create_reflection_graph("openai:x", critic=None, checks=[lambda draft: None], **options)

    def one(_):
        with limiter.row() as row:
            return graph.invoke(TASK)["reflection"]["status"], row.provider_error

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(one, range(rows)))


def test_being_told_to_slow_down_costs_a_row_none_of_its_attempts(provider):
    provider.script = [*[Answer("busy", status=429)] * 14, "one"]
    assert batch(4, Limiter()) == [("verified", None)] * 4


@pytest.mark.parametrize(
    "spent", [error(429, code="insufficient_quota"), Answer("No.", status=429, headers={"retry-after": "7200"})]
)
def test_a_spent_quota_stops_the_calls_of_every_row(provider, spent):
    provider.script, limiter = [*["one"] * 5, spent], Limiter()
    results = batch(30, limiter)
    assert [status for status, failure in results if not failure] == ["verified"] * 5
    assert "No." in limiter.fatal
    assert len(provider.requests) <= 5 + 4
