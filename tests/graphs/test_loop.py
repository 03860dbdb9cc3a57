"""The six promises, through the real graph."""

import asyncio
import json
import threading

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from redraft import Check, CheckResult, Finding, InputError, Role, create_reflection_graph
from redraft.testing import ScriptedModel, verdict

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request):
    def run(drafts, critic=None, inputs=None, **options):
        producer = ScriptedModel(drafts) if isinstance(drafts, list) else drafts
        critic = ScriptedModel(critic) if isinstance(critic, list) else critic
        graph = create_reflection_graph(producer, critic=critic, **options)
        given = {"task": "Write it.", **(inputs or {})}
        result = graph.invoke(given) if request.param == "invoke" else asyncio.run(graph.ainvoke(given))
        json.dumps(result["reflection"])
        return result["reflection"]

    return run


def needs(word):
    return Check(word, lambda draft: None if word in draft else f"It lacks {word}.")


def outcomes(report):
    return {check["name"]: check["outcome"] for check in report["checks"]}


def answer(*rulings, score=1.0):
    return json.dumps({"criteria": rulings, "score": score})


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
        answer({"id": 1, "passed": True}),
        answer({"id": 1, "passed": True}, {"id": 1, "passed": True}),
        answer({"id": 1, "passed": True}, {"id": 2, "passed": "no"}),
        answer({"id": 1, "passed": True}, {"id": 2, "passed": True}, score=7),
        '{"criteria": [{"id": 1, "passed": true}, {"id": 2, "passed": true}], "score": 1',
        "OK",
        "",
    ],
)
def test_a_verdict_that_stays_unusable_is_an_error(run, reply):
    report = run(["x"], [reply], criteria=["Warm.", "Short."])
    assert (report["stop_reason"], report["output"], outcomes(report)) == ("error", "x", {"critic": "error"})
    assert report["usage"]["calls"] == 3


@pytest.mark.parametrize(
    "rulings",
    [
        [{"id": 1, "passed": True, "blocking": True, "issue": "It is false."}],
        [{"id": 1, "passed": False}, {"id": 1, "passed": True}],
        [{"id": 1, "passed": True}, {"id": 9, "passed": False, "issue": "It is libel."}],
    ],
)
def test_a_verdict_that_lists_a_blocker_is_not_a_pass(run, rulings):
    assert outcomes(run(["x"], [answer(*rulings)], max_iterations=1)) == {"critic": "failed"}


def test_an_advisory_does_not_fail_a_draft(run):
    report = run(["x"], [verdict("A bit flat.", blocking=False)])
    assert (report["status"], report["findings"][0]["severity"]) == ("verified", "advisory")


def test_a_quote_that_is_not_in_the_draft_is_dropped_and_the_fault_stands(run):
    critic = [verdict({1: "Rude.", 2: "Long."}, quotes={1: "go  AWAY", 2: "never said"})]
    report = run(["Please go away."], critic, criteria=["Kind.", "Short."], max_iterations=1)
    assert [(f["quote"], f["severity"]) for f in report["findings"]] == [("go  AWAY", "blocking"), ("", "blocking")]


@pytest.mark.parametrize(
    ("reply", "status"),
    [(" OK\n", "verified"), ("This is not OK", "unverified"), ("OK, but it is wrong", "unverified")],
)
def test_only_the_exact_sentinel_passes(run, reply, status):
    assert run(["x"], [reply], verdict="sentinel", max_iterations=1)["status"] == status


def test_a_score_under_the_target_blocks(run):
    report = run(["a", "b"], [verdict(score=0.7), verdict(score=0.9)], target_score=0.9)
    assert (report["status"], report["best_iteration"]) == ("verified", 2)
    assert report["iterations"][0]["findings"][0]["kind"] == "target_score"


def test_the_same_text_does_not_get_a_second_chance_with_the_critic(run):
    critic = ScriptedModel([verdict("Wrong."), verdict()])
    assert (run(["same"], critic)["stop_reason"], len(critic.requests)) == ("stalled", 1)


def distinct(draft):
    return f"Fault in {' '.join(draft.split())}."


@pytest.mark.parametrize(
    ("drafts", "cap", "reason", "origins"),
    [
        (["a", "b", "c"], 3, "max_iterations", "first revision revision"),
        (["a b", "a\n b"], 2, "stalled", "first revision"),
        (["a"], 9, "stalled", "first revision fresh"),
        (["a", "b", "a"], 3, "oscillating", "first revision revision"),
        (["a", "b", "a", "a"], 9, "oscillating", "first revision revision fresh"),
        (["a", "a", "b", "c"], 4, "max_iterations", "first revision fresh revision"),
    ],
)
def test_it_stops_and_says_why(run, drafts, cap, reason, origins):
    report = run(drafts, checks=[distinct], max_iterations=cap)
    assert (report["stop_reason"], " ".join(lap["origin"] for lap in report["iterations"])) == (reason, origins)


def test_new_words_with_the_same_fault_stall_and_the_fresh_draft_never_sees_them(run):
    producer = ScriptedModel(["alpha", "beta", "gamma"])
    assert run(producer, checks=[needs("salt")], max_iterations=9)["stop_reason"] == "stalled"
    prompt = " ".join(message.text for message in producer.requests[2])
    assert ("alpha" in prompt, "beta" in prompt, "It lacks salt." in prompt) == (False, False, True)


def test_drafting_afresh_goes_on_through_samples_that_are_no_better(run):
    producer = ScriptedModel(["a", "b", "b", "c", "d", "salt"])
    assert run(producer, checks=[needs("salt")], max_iterations=9, strategy="fresh")["best_iteration"] == 6
    assert all(request == producer.requests[0] for request in producer.requests)


def test_no_call_starts_once_the_tokens_are_spent(run):
    report = run(["x"], [verdict()], checks=[needs("x")], token_budget=1)
    assert (report["stop_reason"], report["usage"]["calls"]) == ("token_budget", 1)
    assert outcomes(report) == {"x": "passed", "critic": "not_run"}


def test_the_time_budget_cuts_a_check_in_flight(run):
    never = threading.Event()
    report = run(["unused"], checks=[lambda draft: never.wait(600)], time_budget=0.2, inputs={"draft": "x"})
    never.set()
    assert (report["stop_reason"], report["output"], outcomes(report)) == ("time_budget", "x", {"check": "not_run"})


def test_a_provider_that_fails_later_loses_no_draft(run):
    report = run(["a", RuntimeError("down")], checks=[needs("salt")])
    assert (report["stop_reason"], report["output"]) == ("error", "a")
    assert "down" in report["error"]


def test_a_provider_that_fails_at_once_leaves_an_honest_report(run):
    report = run([RuntimeError("down")], checks=[needs("salt")])
    assert (report["output"], report["best_iteration"], outcomes(report)) == ("", None, {"salt": "not_run"})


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


async def test_fifty_runs_at_once_share_nothing():
    def reply(request):
        return f"{request[1].text}{' salt' * (len(request) > 2)}"

    graph = create_reflection_graph(ScriptedModel([reply], latency=0.01), critic=None, checks=[needs("salt")])
    inputs = [{"task": str(number)} for number in range(50)]
    for results in (await graph.abatch(inputs), await asyncio.to_thread(graph.batch, inputs)):
        reports = [result["reflection"] for result in results]
        assert [(r["output"], r["usage"]["calls"]) for r in reports] == [(f"{n} salt", 2) for n in range(50)]


@pytest.mark.parametrize("first_task", ["Old task.", " "])
def test_the_inputs_of_one_turn_never_steer_the_next(first_task):
    model = ScriptedModel(["salt"])
    graph = create_reflection_graph(model, critic=None, checks=[needs("salt")], checkpointer=InMemorySaver())
    graph.batch([{"task": first_task, "draft": "old salt", "source": "old"}], THREAD, return_exceptions=True)
    report = graph.invoke({"messages": [("user", "New task.")]}, THREAD)["reflection"]
    assert (report["output"], len(report["iterations"]), report["usage"]["calls"]) == ("salt", 1, 1)
    assert model.requests[0][-1].text == "New task."


def test_a_follow_up_sees_the_conversation():
    model = ScriptedModel(["much salt", "salt"])
    graph = create_reflection_graph(model, critic=None, checks=[needs("salt")], checkpointer=InMemorySaver())
    graph.invoke({"messages": [("user", "A recipe.")]}, THREAD)
    assert len(graph.invoke({"messages": [("user", "Shorter.")]}, THREAD)["messages"]) == 4
    assert "assistant: much salt" in model.requests[1][-1].text


def test_a_low_recursion_limit_loses_no_draft():
    drafts = ScriptedModel([str(number) for number in range(50)])
    graph = create_reflection_graph(drafts, critic=None, checks=[distinct], max_iterations=50)
    report = graph.invoke({"task": "t"}, {"recursion_limit": 25})["reflection"]
    assert (report["stop_reason"], report["output"]) == ("max_iterations", "0")


def test_the_context_chooses_among_offered_models_and_under_the_ceilings():
    graph = create_reflection_graph(
        ScriptedModel(["a"]),
        critic=None,
        checks=[distinct],
        models={"other": ScriptedModel(["b"])},
        ceilings={"max_iterations": 2},
    )
    assert len(graph.invoke({"task": "t"})["reflection"]["iterations"]) == 2
    assert graph.invoke({"task": "t"}, context={"model": "other"})["reflection"]["output"] == "b"
    for context, message in [
        ({"model": "local:/etc/passwd"}, "does not offer"),
        ({"max_iterations": 3}, "ceiling"),
        ({"max_iteration": 1}, "Did you mean"),
    ]:
        with pytest.raises(ValueError, match=message):
            graph.invoke({"task": "t"}, context=context)


@pytest.mark.parametrize("paused_before", ["checks", "critic", "finalize"])
def test_a_draft_edited_in_a_checkpoint_does_not_inherit_a_pass(paused_before):
    graph = create_reflection_graph(
        ScriptedModel(["salt"]), critic=None, checks=[needs("salt")], max_iterations=1, checkpointer=InMemorySaver()
    )
    graph.invoke({"task": "t"}, THREAD, interrupt_before=[paused_before])
    values = graph.get_state(THREAD).values
    key = "iterations" if paused_before == "finalize" else "pending"
    edited = [{**values[key][0], "draft": "sugar"}]
    graph.update_state(THREAD, {key: edited if key == "iterations" else {"__overwrite__": edited}})
    report = graph.invoke(None, THREAD)["reflection"]
    assert (report["output"], report["status"]) == ("sugar", "unverified")
