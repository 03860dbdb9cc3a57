"""Drafts, checks and revisions, through the real graph."""

import asyncio

import pytest
from langchain_core.messages import AIMessage

from redraft import Check, CheckResult, Finding, InputError, Role, create_reflection_graph
from redraft.testing import ScriptedModel, verdict
from tests.graphs.scripted import distinct, needs, outcomes


def test_findings_drive_a_revision_that_passes(run):
    producer = ScriptedModel(["plain", "plain salt <changes>Added salt.</changes>"])
    report = run(producer, [verdict()], checks=[needs("salt")])
    assert (report["status"], report["stop_reason"], report["best_iteration"]) == ("verified", "passed", 2)
    assert (report["output"], report["iterations"][1]["notes"]) == ("plain salt", "Added salt.")
    assert "It lacks salt." in producer.requests[1][-1].text
    assert [lap["usage"]["calls"] for lap in report["iterations"]] == [1, 2]


def test_the_critic_is_not_called_on_a_draft_that_failed_a_check(run):
    critic = ScriptedModel([verdict()])
    report = run(["plain"], critic, checks=[needs("salt")], max_iterations=1)
    assert critic.requests == []
    assert outcomes(report) == {"salt": "failed", "critic": "not_run"}


def test_a_fix_that_breaks_an_earlier_check_is_caught(run):
    report = run(["salt", "pepper"], checks=[needs("salt"), needs("pepper")], max_iterations=2)
    assert (report["status"], report["best_iteration"]) == ("unverified", 1)


def test_the_best_draft_comes_back_with_its_own_findings(run):
    def short(draft):
        return "Too long." if len(draft) > 3 else None

    report = run(["nearly", "..."], [verdict()], checks=[short], max_iterations=2)
    assert (report["output"], report["status"]) == ("nearly", "unverified")
    assert [finding["issue"] for finding in report["findings"]] == ["Too long."]


@pytest.mark.parametrize("result", [False, True, "", 0, [None], {"ok": True}])
def test_a_check_with_an_unclear_result_is_an_error(run, result):
    assert outcomes(run(["x"], checks=[lambda draft: result], max_iterations=1)) == {"check": "error"}


@pytest.mark.parametrize("error", [ValueError("boom"), SystemExit(0), StopIteration(), TimeoutError()])
def test_a_check_that_crashes_is_not_a_pass_and_loses_nothing(run, error):
    def crash(draft):
        raise error

    report = run(["x"], checks=[crash], max_iterations=1)
    assert (report["status"], report["output"], outcomes(report)) == ("unverified", "x", {"crash": "error"})


def test_a_check_may_be_async_and_may_read_the_inputs(run):
    async def echoes(draft, inputs):
        await asyncio.sleep(0)
        return [Finding("It is not the source.")] if draft != inputs["source"] else []

    assert run(["a", "b"], checks=[echoes], inputs={"source": "b"})["best_iteration"] == 2


def test_a_gate_that_fails_leaves_later_checks_not_run(run):
    report = run(["x"], checks=[Check("gate", lambda draft: "No.", gate=True), needs("x")], max_iterations=1)
    assert outcomes(report) == {"gate": "failed", "x": "not_run"}


def test_checks_with_one_name_are_counted_apart(run):
    report = run(["x"], checks=[lambda draft: "No.", lambda draft: None], max_iterations=1)
    assert outcomes(report) == {"check": "failed", "check_2": "passed"}


def test_a_repair_is_judged_as_an_iteration_with_no_call(run):
    def lower(draft):
        return CheckResult([Finding("Capitals.")], repair=draft.lower()) if draft.isupper() else None

    report = run(["LOUD"], checks=[lower], token_budget=1)
    assert (report["status"], report["output"], report["usage"]["calls"]) == ("verified", "loud", 1)
    assert [lap["origin"] for lap in report["iterations"]] == ["first", "repair"]


@pytest.mark.parametrize(
    "reply",
    [
        AIMessage([{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "salt"}]),
        "<think>Hm.\nHm.</think>\n\nsalt",
        "Here is the revised text:\n\nsalt",
    ],
)
def test_only_the_answer_is_the_draft(run, reply):
    assert run([reply], checks=[needs("salt")])["output"] == "salt"


@pytest.mark.parametrize("reply", ["", " \n", "<think>never ends"])
def test_an_empty_reply_is_named_and_the_run_goes_on(run, reply):
    report = run([reply, "x"], checks=[lambda draft: None])
    assert (report["iterations"][0]["findings"][0]["issue"], report["output"]) == ("The reply was empty.", "x")


def test_one_pass_returns_the_revision_unverified(run):
    critic = ScriptedModel([verdict("Flat.")])
    report = run(["a", "b", "c"], critic, one_pass=True)
    assert (report["output"], report["status"], len(critic.requests)) == ("b", "unverified", 1)
    assert outcomes(report) == {"critic": "not_run"}


def test_one_pass_keeps_the_draft_if_the_revision_fails_a_check(run):
    assert run(["salt", "b"], [verdict("Flat.")], checks=[needs("salt")], one_pass=True)["output"] == "salt"


def test_a_given_draft_is_iteration_one(run):
    report = run(["unused"], checks=[needs("salt")], inputs={"draft": " salt\n"})
    assert (report["status"], report["output"], report["usage"]["calls"]) == ("verified", " salt\n", 0)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ({"task": " "}, {}, "task is empty"),
        ({"task": 3}, {}, "task is not valid"),
        ({"draft": " "}, {}, "draft is blank"),
        ({"criteria": "Warm."}, {}, "criteria is not valid"),
        ({"criteria": ["Warm."]}, {"critic": None, "checks": [distinct]}, "Criteria need a critic"),
        ({}, {"critic": None}, "nothing to check"),
        ({}, {"token_budget": 0}, "token_budget is not valid"),
        ({}, {"time_budget": float("nan")}, "time_budget is not valid"),
        ({}, {"max_iterations": 101}, "max_iterations is not valid"),
        ({}, {"max_iteration": 2}, "Did you mean max_iterations"),
        ({}, {"target_score": 0.5, "verdict": "sentinel"}, "target score needs"),
        ({}, {"checks": ["Be kind."]}, "is not a check"),
        ({"source": "x" * 99}, {"max_input_chars": 50}, "Shorten it"),
    ],
)
def test_bad_input_is_refused_before_any_call(inputs, options, message):
    model = ScriptedModel(["x"])
    with pytest.raises(InputError, match=message):
        create_reflection_graph(model, **options).invoke({"task": "Write it.", **inputs})
    assert model.requests == []


def test_a_third_model_revises(run):
    reviser = ScriptedModel(["salt"])
    report = run(Role(ScriptedModel(["a"]), instructions="Be a cook."), checks=[needs("salt")], reviser=reviser)
    assert report["output"] == "salt"
    assert "Be a cook." in reviser.requests[0][0].text


def test_each_step_reports_progress():
    graph = create_reflection_graph(ScriptedModel(["a", "salt"]), critic=None, checks=[needs("salt")])
    events = [event["event"] for event in graph.stream({"task": "t"}, stream_mode="custom")]
    lap = ["producer", "checks", "critic"]
    assert events == ["prepare", *lap, "count_iteration", "detect_stall", "compact", *lap, "finalize"]


def test_the_message_says_when_it_is_unverified():
    graph = create_reflection_graph(ScriptedModel(["plain"]), critic=None, checks=[needs("salt")])
    [message] = graph.invoke({"task": "t"})["messages"]
    assert message.text.startswith("This is unverified")
    assert "It lacks salt." in message.text
    assert message.text.endswith("plain")
