"""A run with more iterations than one channel holds."""

import sqlite3
from itertools import count

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from benchmarks import checkpoints
from redraft import create_reflection_graph
from redraft.graphs.compiled import report_so_far
from redraft.testing import ScriptedModel

THREAD = {"configurable": {"thread_id": "1"}}


def drafts(report):
    return [iteration["draft"] for iteration in report["iterations"]]


def numbered(first, last):
    return [f"Draft {number}" for number in range(first, last + 1)]


@pytest.fixture(params=["memory", "sqlite"])
def graph(request):
    numbers, on_disk = count(1), SqliteSaver(sqlite3.connect(":memory:", check_same_thread=False))
    return create_reflection_graph(
        ScriptedModel([lambda _: f"Draft {next(numbers)}"]),
        critic=None,
        checks=[lambda draft: None if draft in ("Draft 9", "Draft 10", "Mine") else f"{draft} is wrong."],
        max_iterations=6,
        escalate=True,
        checkpointer=InMemorySaver() if request.param == "memory" else on_disk,
    )


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_every_draft_outlives_a_pause_and_none_reaches_the_next_run(graph, durability):
    assert "__interrupt__" in graph.invoke({"task": "Write."}, THREAD, durability=durability)
    assert drafts(report_so_far(graph, graph.get_state(THREAD).values)) == numbered(1, 6)
    resumed = graph.invoke(Command(resume={"action": "guide", "guidance": "Go on."}), THREAD, durability=durability)[
        "reflection"
    ]
    assert (drafts(resumed), resumed["best_iteration"]) == (numbered(1, 9), 9)
    assert drafts(graph.invoke({"task": "Again."}, THREAD, durability=durability)["reflection"]) == ["Draft 10"]


def test_a_fork_has_the_drafts_before_it_and_none_after(graph):
    graph.invoke({"task": "Write."}, THREAD)
    fifth = next(s for s in graph.get_state_history(THREAD) if s.next == ("checks",) and s.values["iteration"] == 5)
    forked = graph.invoke(None, graph.update_state(fifth.config, {"draft": "Mine"}))["reflection"]
    assert drafts(forked) == [*numbered(1, 4), "Mine"]


@pytest.mark.parametrize("stored", [checkpoints.in_memory, checkpoints.in_sqlite])
def test_what_is_stored_grows_with_the_work(stored):
    assert stored(checkpoints.iterations(40)) < 15 * stored(checkpoints.iterations(4))
