"""The API, driven as a client drives it."""

import pytest

from redraft.testing import verdict
from tests.provider_server import Answer, turns
from tests.server.servers import until

TASK = {"task": "Name a colour."}
TWO_LAPS = ("Loud.", verdict("Not a colour."), "Red.", verdict())
ONE_LAP_THEN_A_PERSON = {"max_iterations": 1, "escalate": True}


def drafts(report):
    return [iteration["draft"] for iteration in report["iterations"]]


def test_a_run_gives_the_report_and_one_message(client, thread, script):
    script(*TWO_LAPS)
    result = client.runs.wait(thread, "reflect", input=TASK)
    assert result.keys() == {"messages", "reflection"}
    assert [message["content"] for message in result["messages"]] == ["Red."]
    assert (result["reflection"]["status"], drafts(result["reflection"])) == ("verified", ["Loud.", "Red."])


def test_progress_is_streamed_and_no_draft_is_streamed_as_a_message(client, thread, script):
    script(*TWO_LAPS)
    parts = list(client.runs.stream(thread, "reflect", input=TASK, stream_mode=["custom", "messages-tuple"]))
    progress = [part.data for part in parts if part.event == "custom"]
    assert [(step["iteration"], step["passed"]) for step in progress if step["event"] == "critic"] == [
        (1, False),
        (2, True),
    ]
    assert (progress[0]["event"], progress[-1]["stop_reason"]) == ("prepare", "passed")
    assert [part.data[0]["content"] for part in parts if part.event == "messages"] == ["Red."]


def test_a_second_turn_answers_its_own_message_with_a_fresh_loop(client, thread, script):
    script(verdict("Not a colour."), "Red.", verdict())
    client.runs.wait(thread, "reflect", input={**TASK, "draft": "Loud."})
    requests = script("Seven.", verdict())
    result = client.runs.wait(thread, "reflect", input={"messages": [{"role": "user", "content": "Name a prime."}]})
    assert [message["content"] for message in result["messages"]] == ["Red.", "Name a prime.", "Seven."]
    assert (drafts(result["reflection"]), result["reflection"]["usage"]["calls"]) == (["Seven."], 2)
    assert "colour" not in str(turns(requests[0]))


def test_a_cancelled_run_stops_calling_and_can_go_on_from_its_draft(client, thread, script):
    requests = script("Red.", Answer(verdict(), delay=600))
    run = client.runs.create(thread, "reflect", input=TASK, durability="sync")
    until(lambda: len(requests) == 2)
    client.runs.cancel(thread, run["run_id"], wait=True)
    assert (client.runs.get(thread, run["run_id"])["status"], len(requests)) == ("interrupted", 2)

    requests = script(verdict())
    report = client.runs.wait(thread, "reflect", input=None, checkpoint=client.threads.get_state(thread)["checkpoint"])
    assert (report["reflection"]["status"], report["reflection"]["output"], len(requests)) == ("verified", "Red.", 1)


@pytest.mark.parametrize(
    ("decision", "replies", "outcome"),
    [
        ({"action": "accept"}, [""], ("unverified", "human", "Loud.")),
        ({"action": "edit", "draft": "Blue."}, [verdict()], ("verified", "passed", "Blue.")),
        ({"action": "guide", "guidance": "Think of grass."}, ["Green.", verdict()], ("verified", "passed", "Green.")),
    ],
)
def test_an_interrupted_run_resumes_with_a_decision_and_its_own_settings(
    client, thread, script, decision, replies, outcome
):
    script(*TWO_LAPS)
    client.runs.wait(thread, "reflect", input=TASK, context={**ONE_LAP_THEN_A_PERSON, "model": "careful"})
    [interrupt] = client.threads.get_state(thread)["interrupts"]
    assert interrupt["value"]["report"]["output"] == "Loud."

    requests = script(*replies)
    report = client.runs.wait(thread, "reflect", command={"resume": decision})["reflection"]
    assert (report["status"], report["stop_reason"], report["output"]) == outcome
    assert all(request["model"] == "large" for request in requests)


def test_a_fork_with_an_edited_draft_is_judged_anew(client, thread, script):
    script("Red.", verdict())
    client.runs.wait(thread, "reflect", input=TASK, context={"max_iterations": 1})
    [drafted] = [state for state in client.threads.get_history(thread) if state["next"] == ["checks"]]
    fork = client.threads.update_state(thread, {"draft": "Loud."}, as_node="producer", checkpoint=drafted["checkpoint"])

    script(verdict("Not a colour."))
    result = client.runs.wait(thread, "reflect", input=None, checkpoint=fork["checkpoint"])
    assert (result["reflection"]["status"], drafts(result["reflection"])) == ("unverified", ["Loud."])
    assert len(result["messages"]) == 1


def test_a_solution_is_forked_at_the_node_that_writes_it(client, thread, script):
    script("7 * 3 = 21\nAnswer: 21", verdict())
    client.runs.wait(thread, "reason", input={"task": "What is 7 times 3?"}, context={"max_iterations": 1})
    [drafted] = [state for state in client.threads.get_history(thread) if state["next"] == ["checks"]]
    edit = {"draft": "7 * 3 = 22\nAnswer: 22"}
    fork = client.threads.update_state(thread, edit, as_node="advance", checkpoint=drafted["checkpoint"])
    report = client.runs.wait(thread, "reason", input=None, checkpoint=fork["checkpoint"])["reflection"]
    assert (report["status"], drafts(report)) == ("unverified", [edit["draft"]])


def test_a_fork_may_send_back_the_producers_whole_update_edited(client, thread, script):
    script("Red.", verdict())
    client.runs.wait(thread, "reflect", input=TASK)
    [before] = [state for state in client.threads.get_history(thread) if state["next"] == ["producer"]]
    update = before["tasks"][0]["result"]
    update["pending"][0]["draft"] = "Blue."
    fork = client.threads.update_state(thread, update, as_node="producer", checkpoint=before["checkpoint"])

    requests = script(verdict())
    report = client.runs.wait(thread, "reflect", input=None, checkpoint=fork["checkpoint"])["reflection"]
    assert (report["status"], drafts(report), len(requests)) == ("verified", ["Blue."], 1)


def test_an_assistant_keeps_a_choice_of_models(client, thread, script):
    requests = script("Red.", verdict())
    assistant = client.assistants.create("reflect", context={"critic": "careful"})
    client.runs.wait(thread, assistant["assistant_id"], input=TASK)
    assert [request["model"] for request in requests] == ["usual", "large"]
