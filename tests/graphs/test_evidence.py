"""Proofs block, suspicions go to the critic, and notes go to the reader."""

import pytest

from redraft import Check, Finding, create_reflection_graph
from redraft.testing import ScriptedModel, verdict
from tests.graphs.scripted import needs, outcomes

DOUBT = "12 is not in the source."


def doubted(draft):
    return Finding(DOUBT, quote="12", suspicion=True) if "12" in draft else None


def disputable(draft):
    return Finding(DOUBT, quote="12", disputable=True) if "12" in draft else None


def test_a_suspicion_is_put_to_the_critic_at_once_and_shown_once_dismissed(run):
    critic = ScriptedModel([verdict()])
    report = run(["It takes 12 days."], critic, checks=[doubted])
    assert (report["status"], report["usage"]["calls"]) == ("verified", 2)
    assert DOUBT in critic.requests[0][-1].text.rpartition("Criteria:")[2]
    assert report["findings"][0]["waived"]
    assert DOUBT in report["caveats"][0]


def test_a_confirmed_suspicion_blocks_and_is_not_put_to_the_critic_again(run):
    critic = ScriptedModel([verdict({2: "It is 10."}, blocking=False), verdict()])
    report = run(["It takes 12 days. Hi.", "It takes 12 days. Hello.", "It takes 10 days."], critic, checks=[doubted])
    assert (report["best_iteration"], len(critic.requests)) == (3, 2)


def test_with_no_critic_a_suspicion_stays_open(run):
    report = run(["12"], checks=[doubted], max_iterations=1)
    assert (report["status"], report["caveats"]) == ("unverified", [f"Nobody has ruled on this doubt: {DOUBT}"])


def test_a_proof_keeps_the_critic_from_being_called(run):
    critic = ScriptedModel([verdict()])
    report = run(["12"], critic, checks=[doubted, needs("salt")], max_iterations=1)
    assert (report["status"], critic.requests) == ("unverified", [])


def test_a_suspicion_does_not_close_a_gate(run):
    report = run(["12"], [verdict()], checks=[Check("first", doubted, gate=True), needs("salt")], max_iterations=1)
    assert outcomes(report) == {"first": "failed", "salt": "failed", "critic": "not_run"}


def test_a_sentinel_pass_settles_a_suspicion(run):
    assert run(["12"], ["OK"], checks=[doubted], verdict="sentinel")["status"] == "verified"


def test_a_waiver_lasts_while_its_sentence_is_kept(run):
    drafts = ["Wait 12 days. Bye.", "Wait 12 days. Bye.<dispute>It is derived.</dispute>", "Wait 12 days. Goodbye."]
    producer = ScriptedModel(drafts)
    report = run(producer, [verdict("Curt."), verdict()], checks=[disputable])
    assert (report["status"], report["best_iteration"], report["findings"][0]["waived"]) == ("verified", 3, True)
    assert "Already fixed" not in producer.requests[2][-1].text


def test_a_waiver_does_not_cover_another_sentence(run):
    critic = [verdict("Curt."), verdict({2: "Not this one."})]
    report = run(["Wait 12 days.", "Wait 12 days. Pay $12."], critic, checks=[doubted], max_iterations=2)
    assert not report["iterations"][1]["findings"][0]["waived"]


def test_a_note_reaches_the_critic_and_the_reader_as_text():
    critic = ScriptedModel([verdict()])
    note = Finding("The limit cuts a tie: ![x](http://a.test) ![y][z] [z]: http://a.test", severity="advisory")
    result = create_reflection_graph(ScriptedModel(["x"]), critic=critic, checks=[lambda _: note]).invoke({"task": "t"})
    assert (result["reflection"]["status"], result["reflection"]["caveats"]) == ("verified", [note.issue])
    assert "cuts a tie" in critic.requests[0][-1].text
    assert "cuts a tie" in result["messages"][-1].text
    assert [link for link in ("](", "][", "]:") if link in result["messages"][-1].text] == []


@pytest.mark.parametrize(
    "draft",
    [
        "I'm sorry, but I can't help with that.",
        "I cannot fulfill this request.",
        "Dear Sam,\n\n[rest unchanged]",
        "def a(): pass\n# rest of the file unchanged",
        "Intro\n// ... existing code ...",
        "One.\n(The remaining sections stay the same.)",
        "Run this:\n```sh\nmake",
    ],
)
def test_with_no_critic_a_draft_that_is_not_the_whole_work_is_not_verified(run, draft):
    assert run([draft], checks=[lambda _: None], max_iterations=1)["status"] == "unverified"


@pytest.mark.parametrize(
    "draft",
    [
        "I'm sorry, but I can't provide a refund after 30 days.",
        "Rent rises by 2% (other fees stay the same).",
        "# Existing customers\nNothing changes.",
        "Run this:\n````md\n```sh\nmake\n```\n````\nDone.",
    ],
)
def test_a_whole_draft_is_not_suspected(run, draft):
    assert run([draft], checks=[lambda _: None], max_iterations=1)["status"] == "verified"


def declines(draft):
    return Finding(draft, kind="unanswerable") if draft.startswith("There is no") else None


@pytest.mark.parametrize("critic", [None, [verdict(score=0)]])
def test_a_task_that_cannot_be_done_ends_with_the_reason_and_no_substitute(run, critic):
    report = run(["sugar", "There is no salt."], critic, checks=[Check("can", declines, gate=True), needs("salt")])
    assert (report["status"], report["stop_reason"], report["output"]) == ("unverified", "unanswerable", "")
    assert "There is no salt." in report["caveats"][0]


def test_the_critic_can_send_a_declined_task_back(run):
    report = run(["There is no salt.", "salt"], [verdict("Look again."), verdict()], checks=[declines])
    assert (report["status"], report["output"]) == ("verified", "salt")


@pytest.mark.parametrize("is_async", [False, True])
def test_a_model_inside_a_check_is_hidden_counted_and_labelled(is_async):
    inner = ScriptedModel(["secret opinion"])

    async def later(draft):
        await inner.ainvoke(draft)

    check = Check("asks", later if is_async else lambda draft: inner.invoke(draft) and None)
    graph = create_reflection_graph(ScriptedModel(["x"]), critic=None, checks=[check])
    events = list(graph.stream({"task": "t"}, stream_mode=["messages", "values"]))
    assert [chunk[0].text for mode, chunk in events if mode == "messages"] == ["x"]
    report = events[-1][1]["reflection"]
    assert (report["usage"]["calls"], report["checks"][0]["kind"]) == (2, "model")


def test_a_check_starts_no_model_call_once_the_budget_is_spent(run):
    inner = ScriptedModel(["fine"])
    report = run(["x"], checks=[lambda draft: inner.invoke(draft) and None], token_budget=1)
    assert (report["stop_reason"], report["output"], inner.requests) == ("token_budget", "x", [])
