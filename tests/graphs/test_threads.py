"""Runs that share a graph or a thread, and what a caller may change between steps."""

import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from redraft import create_reflection_graph
from redraft.testing import ScriptedModel
from tests.graphs.scripted import distinct, needs

THREAD = {"configurable": {"thread_id": "1"}}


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
