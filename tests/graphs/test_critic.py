"""What the critic's answer does to a run."""

import json

import pytest

from redraft.testing import ScriptedModel, verdict
from tests.graphs.scripted import outcomes


def answer(*rulings, score=1.0):
    return json.dumps({"criteria": rulings, "score": score})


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
