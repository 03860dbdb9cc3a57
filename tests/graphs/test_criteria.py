"""Required, optional and weighted criteria."""

import json

import pytest

from redraft import Criterion, InputError, create_reflection_graph
from redraft.testing import ScriptedModel, verdict

REFUND = "No refund is promised."


@pytest.mark.parametrize("given", [{"criteria": [REFUND]}, {"inputs": {"criteria": [REFUND]}}])
def test_a_failed_criterion_blocks_whatever_the_critic_says_about_blocking(run, given):
    report = run(["We will refund you."], [verdict("It promises one.", blocking=False)], max_iterations=1, **given)
    assert (report["status"], report["findings"][0]["severity"]) == ("unverified", "blocking")


def test_an_optional_criterion_lowers_the_score_by_its_weight_and_never_blocks(run):
    criteria = [REFUND, Criterion("Warm.", required=False, weight=3)]
    report = run(["No."], [verdict({2: "Cold."}, blocking=True)], criteria=criteria)
    assert (report["status"], report["iterations"][0]["score"]) == ("verified", 0.25)
    assert report["caveats"] == ["An optional criterion is not met: Cold."]


def test_optional_criteria_can_miss_a_target_score(run):
    criteria = [REFUND, Criterion("Warm.", required=False)]
    report = run(
        ["No.", "Sorry, no."], [verdict({2: "Cold."}, score=1), verdict()], criteria=criteria, target_score=0.8
    )
    assert report["best_iteration"] == 2


def test_with_only_optional_criteria_the_critic_still_judges_the_task(run):
    report = run(["x"], [verdict({2: "Off topic."})], criteria=[Criterion("Warm.", False)], max_iterations=1)
    assert report["status"] == "unverified"


def test_a_run_may_require_what_the_graph_left_optional(run):
    given = {"criteria": [Criterion("Warm.", False)], "inputs": {"criteria": ["Warm."]}, "max_iterations": 1}
    assert run(["x"], [verdict({1: "Cold.", 2: "Cold."})], **given)["status"] == "unverified"


@pytest.mark.parametrize(("second", "status"), [(None, "unverified"), (verdict(), "verified")])
def test_a_pass_that_the_score_contradicts_is_asked_again(run, second, status):
    both = json.dumps({"criteria": [{"id": 1, "passed": True, "issue": "This is a refusal"}], "score": 0})
    critic = ScriptedModel([both, second or both])
    assert (run(["x"], critic)["status"], len(critic.requests)) == (status, 2)
    assert "fails no criterion" in critic.requests[1][-1].text


@pytest.mark.parametrize("make", [lambda: Criterion(" "), lambda: Criterion("a", weight=0), lambda: [7]])
def test_a_criterion_that_says_nothing_is_refused(make):
    with pytest.raises(InputError):
        create_reflection_graph(ScriptedModel(["x"]), criteria=make())
