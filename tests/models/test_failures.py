"""Each provider's errors, as its real client raises them, and what the rows of a batch do about them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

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
STREAMING_CLAUDE = ModelSpec(CLAUDE, settings={"streaming": True})
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "17.5s"}


def error(status, message="No.", **more):
    return Answer(status=status, body={"error": {"message": message, **more}})


def in_stream(kind):
    event = json.dumps({"type": "error", "error": {"type": kind, "message": "No."}})
    return Answer(body=f"event: error\ndata: {event}\n\n", headers={"content-type": "text/event-stream"})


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
        ("openai:x", error(498, code="capacity_exceeded"), Failure("throttled")),
        ("ollama:x", Answer(body={"error": "unexpected EOF"}), Failure("passing")),
        ("bedrock_converse:amazon.x", Answer(status=429, headers={"retry-after": "4"}), Failure("throttled", 4)),
    ],
)
def test_an_error_is_read_as_its_provider_means_it(provider, spec, answer, failure):
    provider.script = [answer]
    (model := as_model(spec)).load()
    call = model.call(Request([{"role": "user", "content": "Hi."}]), None)
    with pytest.raises(Exception) as raised:
        call.runnable.invoke(call.input)
    assert (classify(raised.value), len(provider.requests)) == (failure, 1)


def test_the_wait_is_the_one_that_gemini_names(provider, monkeypatch):
    waits = []

    async def sleep(self, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Blocking, "sleep", sleep)
    provider.script = [quota("PerMinute"), "one", verdict()]
    assert create_reflection_graph(GEMINI).invoke(TASK)["reflection"]["status"] == "verified"
    assert waits == [17.5]


@pytest.mark.parametrize("spec", ["openai:x", ModelSpec("openai:x", settings={"use_responses_api": True})])
def test_an_error_inside_a_200_is_named_and_retried_if_it_may_pass(provider, spec):
    graph, upstream = create_reflection_graph(spec), error(200, "Upstream is down.", code="server_error")
    provider.script = [upstream, "one", upstream, verdict()]
    assert graph.invoke(TASK)["reflection"]["status"] == "verified"

    provider.script, provider.requests = ["one", error(200, "Not allowed here.", code=400)], []
    assert graph.invoke(TASK)["reflection"]["error"].endswith("failed: HTTP 400: Not allowed here.")
    assert len(provider.requests) == 2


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
