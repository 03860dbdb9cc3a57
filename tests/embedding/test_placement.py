"""Where the loop sits: best of N, routing, ship then refine, and escalation to a person."""

import threading

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from redraft import CheckResult, Finding, InputError, create_reflection_graph, ship_then_refine
from redraft.testing import ScriptedModel, verdict

THREAD = {"configurable": {"thread_id": "1"}}
TASK = {"task": "Name a number."}


def full_marks(draft):
    return CheckResult([] if draft == "100" else [Finding(f"Only {draft}.")], share=int(draft) / 100)


def graph_of(drafts, **options):
    model = ScriptedModel(drafts) if isinstance(drafts, list) else drafts
    return create_reflection_graph(model, **{"critic": None, "checks": [full_marks], **options})


def test_candidates_are_drafted_in_parallel_and_the_strongest_is_revised():
    together = threading.Barrier(3, timeout=60)
    model = ScriptedModel([*(lambda _, n=n: (together.wait(), n)[1] for n in ("10", "70", "40")), "100"])
    report = graph_of(model, candidates=3).invoke(TASK)["reflection"]
    first = report["iterations"][0]
    assert (first["draft"], [rival["draft"] for rival in first["candidates"]]) == ("70", ["40", "10"])
    assert (report["status"], report["usage"]["calls"], model.requests[3][2].text) == ("verified", 4, "70")


async def test_one_failed_candidate_does_not_fail_the_run():
    graph = graph_of([RuntimeError("down"), "100"], candidates=2, checkpointer=InMemorySaver())
    report = (await graph.ainvoke(TASK, THREAD))["reflection"]
    assert (report["status"], report["error"]) == ("verified", None)


def test_the_critic_stops_at_the_first_candidate_that_passes():
    critic = ScriptedModel([verdict("No."), verdict()])
    report = graph_of(["a", "b", "c"], critic=critic, checks=[], candidates=3).invoke(TASK)["reflection"]
    assert (report["status"], len(critic.requests), len(report["iterations"])) == ("verified", 2, 1)


@pytest.mark.parametrize("route", [lambda task: False, ScriptedModel(["SKIP"])])
def test_a_request_routed_past_reflection_takes_one_pass_and_is_unchecked(route):
    model = ScriptedModel(["100"])
    report = graph_of(model, route=route, candidates=3).invoke(TASK)["reflection"]
    assert (report["status"], report["stop_reason"], report["output"]) == ("unchecked", "skipped", "100")
    assert (len(model.requests), report["checks"][0]["outcome"]) == (1, "not_run")


@pytest.mark.parametrize(
    "route", [lambda task: True, lambda task: 1 / 0, ScriptedModel(["Do not SKIP"]), ScriptedModel([OSError()])]
)
def test_in_doubt_a_request_is_reflected_on(route):
    assert graph_of(["5", "100"], route=route).invoke(TASK)["reflection"]["status"] == "verified"


def test_a_routed_reply_that_was_cut_off_is_not_shipped_as_it_is():
    cut = AIMessage("1", response_metadata={"finish_reason": "length"})
    assert graph_of([cut, "100"], route=lambda task: False).invoke(TASK)["reflection"]["output"] == "100"


@pytest.mark.parametrize(("later", "final"), [("55", "50"), ("60", "60"), ("100", "100")])
def test_the_first_draft_ships_at_once_and_only_a_material_gain_replaces_it(later, final):
    shipped = threading.Event()
    graph = graph_of(["50", lambda _: shipped.wait(60) and later], max_iterations=2)
    shipment = ship_then_refine(graph, TASK)
    assert (shipment.provisional, shipment.final.done()) == ("50", False)
    shipped.set()
    assert shipment.final.result()["output"] == final


def test_shipping_does_not_hang_without_a_draft():
    assert ship_then_refine(graph_of([OSError("down")]), TASK).final.result()["stop_reason"] == "error"
    with pytest.raises(InputError):
        ship_then_refine(graph_of(["1"]), {"task": " "})


def escalated(drafts, **options):
    graph = graph_of(drafts, max_iterations=1, checkpointer=InMemorySaver(), **options)
    return graph, graph.invoke(TASK, THREAD, context={"escalate": True})["__interrupt__"][0].value


def test_accepting_is_recorded_as_human_and_never_as_verified():
    graph, question = escalated(["50"])
    assert question["report"]["findings"][0]["issue"] == "Only 50."
    report = graph.invoke(Command(resume={"action": "accept"}), THREAD)["reflection"]
    assert (report["status"], report["stop_reason"], report["output"]) == ("unverified", "human", "50")


def test_an_edit_is_checked_again():
    graph, _ = escalated(["50"])
    again = graph.invoke(Command(resume={"action": "edit", "draft": "20"}), THREAD)["__interrupt__"][0].value
    assert (again["report"]["output"], again["report"]["findings"][0]["issue"]) == ("20", "Only 20.")
    report = graph.invoke(Command(resume={"action": "edit", "draft": "100"}), THREAD)["reflection"]
    assert (report["status"], report["best_iteration"], report["usage"]["calls"]) == ("verified", 3, 1)


def test_guidance_buys_more_laps_and_the_wait_is_free(monkeypatch):
    from redraft.runtime import budget

    model = ScriptedModel(["50", "100"])
    graph, _ = escalated(model, time_budget=60)
    now = budget.time.monotonic
    monkeypatch.setattr(budget.time, "monotonic", lambda: now() + 3600)
    report = graph.invoke(Command(resume={"action": "guide", "guidance": "Aim higher."}), THREAD)["reflection"]
    assert report["status"] == "verified"
    assert "Aim higher." in model.requests[1][1].text


@pytest.mark.parametrize("answer", ["yes", {"action": "edit"}, {"action": "guide", "guidance": "More."}, 7])
def test_an_answer_that_cannot_be_used_is_asked_for_again(answer):
    graph, question = escalated(["50"], token_budget=1)
    assert question["actions"] == ["accept", "edit"]
    assert graph.invoke(Command(resume=answer), THREAD)["__interrupt__"][0].value["error"]
    assert graph.invoke(Command(resume="accept"), THREAD)["reflection"]["output"] == "50"
