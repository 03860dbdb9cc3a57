"""An independent solution, which code compares with the draft."""

import threading
from functools import partial

import pytest

from redraft import InputError, Recipe, create_graph, create_reflection_graph
from redraft.evaluation import evaluate
from redraft.evaluation.scorers import exact
from redraft.testing import ScriptedModel, verdict
from tests.graphs.scripted import outcomes


class Count(Recipe):
    def checks(self, inputs):
        return [lambda draft: None if draft.split()[0].isdigit() else "It is no number."]

    def compare(self, inputs, draft, opinion):
        return None if int(draft) == int(opinion) else f"it counts {opinion}, not {draft}"


def run(drafts, opinions, critic=None, inputs=None, **options):
    others = [ScriptedModel([opinion]) for opinion in opinions]
    graph = create_graph(Count(), ScriptedModel(drafts), critic=critic, second_opinion=others, **options)
    return graph.invoke({"task": "Count them.", **(inputs or {})})["reflection"], others


def test_an_opinion_is_drawn_once_blind_and_beside_the_first_draft():
    both = threading.Barrier(2, timeout=20)
    report, [other] = run([lambda _: (both.wait(), "3")[1], "04"], [lambda _: (both.wait(), "4")[1]])
    assert (report["status"], report["output"], report["usage"]["calls"]) == ("verified", "04", 3)
    assert [message.text for message in other.requests[0][1:]] == ["Count them."]


@pytest.mark.parametrize(("ruling", "status"), [(verdict(), "verified"), (verdict({2: "It is 4."}), "unverified")])
def test_a_difference_is_a_suspicion_for_the_critic(ruling, status):
    critic = ScriptedModel([ruling])
    report, _ = run(["3"], ["3", "4"], critic, max_iterations=1)
    assert report["status"] == status
    assert "it counts 4, not 3" in critic.requests[0][-1].text


@pytest.mark.parametrize("useless", ["many", "4 or 5", OSError("down"), ""])
def test_an_opinion_that_fails_counts_for_nothing(useless):
    report, _ = run(["3"], [useless, "3"])
    assert (report["status"], report["caveats"]) == ("verified", ["1 of 2 second opinions could not be used."])

    report, _ = run(["3"], [useless], ScriptedModel([verdict()]))
    assert (report["stop_reason"], report["output"], report["usage"]["calls"]) == ("error", "3", 2)
    assert outcomes(report)["second_opinion"] == "error"


def test_a_given_draft_is_compared_too():
    report, _ = run(["unused"], ["4"], inputs={"draft": "3"}, max_iterations=1)
    assert outcomes(report)["second_opinion"] == "failed"


def test_a_request_that_is_routed_past_draws_none():
    report, [other] = run(["3"], ["4"], route=lambda task: False)
    assert (report["status"], other.requests) == ("unchecked", [])


def test_it_is_a_node_only_when_asked_for():
    model = ScriptedModel(["1"])
    assert "second_opinion" not in create_graph(Count(), model).get_graph().nodes
    edges = create_graph(Count(), model, second_opinion=model).get_graph().edges
    assert {("prepare", "second_opinion"), ("second_opinion", "checks")} <= {(e.source, e.target) for e in edges}


def test_a_graph_that_cannot_compare_refuses_it():
    with pytest.raises(InputError, match="cannot compare"):
        create_reflection_graph(ScriptedModel(["1"]), second_opinion=ScriptedModel(["1"]))


def test_an_evaluation_shows_what_the_opinion_gains():
    options = {
        "critic": None,
        "second_opinion": ScriptedModel(["4"]),
        "scorer": exact,
        "compare": ["no-second-opinion"],
    }
    result = evaluate(
        partial(create_graph, Count()), ScriptedModel(["3", "4"]), [{"task": "n", "gold": "4"}], **options
    )
    assert (result["false_verified"], result["strategies"]["no-second-opinion"]["false_verified"]) == (0, 1)
