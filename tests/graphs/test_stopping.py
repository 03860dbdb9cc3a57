"""The loop always stops, says why, and keeps its best draft."""

import threading

import pytest

from redraft import UnavailableError
from redraft.testing import ScriptedModel, verdict
from tests.graphs.scripted import distinct, needs, outcomes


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


def test_a_check_that_can_pass_no_draft_ends_the_run_and_keeps_the_draft(run):
    def in_stock(draft):
        raise UnavailableError("The stock list is locked.")

    report = run(["One.", "Two."], checks=[in_stock])
    assert (report["stop_reason"], report["error"]) == ("error", "The stock list is locked.")
    assert (report["status"], report["output"], report["usage"]["calls"]) == ("unverified", "One.", 1)
