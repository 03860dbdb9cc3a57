"""What the release stored still opens: its memory, its killed runs and its threads."""

import json
import sqlite3
from contextlib import closing

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from redraft.testing import ScriptedModel
from tests.release import scenarios
from tests.release.scenarios import GUIDANCE, PAUSED, THREAD, restore, script_by_model, text_of

every_paused_thread = pytest.mark.parametrize("name", PAUSED)


@pytest.fixture
def saver(tmp_path, monkeypatch):
    """Opens a stored thread's checkpoints."""
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("threads.sqlite", check_same_thread=False)) as connection:

        def opened(name):
            restore(name, tmp_path / "threads.sqlite")
            return SqliteSaver(connection)

        yield opened


@pytest.fixture
def decide(saver):
    """Answers a paused thread. Returns the report that the release showed the person, and the final one."""

    def run(name, **decision):
        stored = saver(f"paused-{name}")
        [[question]] = [value for _, key, value in stored.get_tuple(THREAD).pending_writes if key == "__interrupt__"]
        graph = scenarios.pausing_graph(name, stored)
        assert graph.get_state(THREAD).interrupts
        result = graph.invoke(Command(resume=decision), THREAD)
        assert "__interrupt__" not in result
        before, after = question.value["report"], result["reflection"]
        assert after["run_id"] == before["run_id"]
        assert drafts(after)[: len(drafts(before))] == drafts(before) != []
        assert after["usage"]["calls"] >= before["usage"]["calls"] > 0
        return before, after

    return run


def drafts(report):
    return [iteration["draft"] for iteration in report["iterations"]]


@every_paused_thread
def test_a_paused_thread_is_accepted_as_it_stood(name, decide):
    before, after = decide(name, action="accept")
    assert (after["status"], after["stop_reason"], after["output"]) == ("unverified", "human", before["output"])


@every_paused_thread
def test_a_paused_thread_takes_an_edit(name, decide):
    good = PAUSED[name][-1]
    _, after = decide(name, action="edit", draft=good)
    assert (after["status"], after["output"], after["iterations"][-1]["origin"]) == ("verified", good, "edited")


@every_paused_thread
def test_a_paused_thread_takes_guidance(name, decide):
    before, after = decide(name, action="guide", guidance=GUIDANCE)
    assert after["status"] == "verified"
    assert all(line in after["output"] for line in PAUSED[name][-1].splitlines())
    assert after["usage"]["calls"] > before["usage"]["calls"]


@pytest.mark.parametrize(
    ("name", "question", "reply", "remembered"),
    [
        ("chat", "What snack should I take?", "Dried figs.", "allergic to nuts"),
        ("sql", "And in Lyon?", "SELECT SUM(fee) FROM orders WHERE city = 'Lyon'", "SELECT SUM(fee) FROM orders"),
    ],
    ids=["chat", "sql"],
)
def test_a_finished_thread_takes_a_next_turn(name, question, reply, remembered, saver):
    writer = ScriptedModel([reply])
    graph = getattr(scenarios, f"{name}_graph")(writer, saver(f"finished-{name}"))
    result = graph.invoke({"messages": [("user", question)]}, THREAD)
    assert (result["reflection"]["status"], drafts(result["reflection"])) == ("verified", [reply])
    assert [message.type for message in result["messages"]] == ["human", "ai", "human", "ai"]
    assert remembered in text_of(writer.requests[0])


@pytest.fixture
def resume(redraft, provider, tmp_path):
    """Finishes a killed run with `redraft resume`, and returns its report."""

    def run(name, writer):
        path = restore(f"killed-{name}", tmp_path / "redraft-home" / "checkpoints" / "killed.sqlite")
        with closing(sqlite3.connect(path)) as database:
            [run_id] = database.execute("SELECT run_id FROM ticket").fetchone()
        script_by_model(provider, writer)
        result = redraft("resume", run_id, "--json")
        assert result.code == 0, result.err
        report = json.loads(result.out)
        assert (report["status"], report["run_id"], path.exists()) == ("verified", run_id, False)
        return report

    return run


def test_a_run_killed_before_its_revision_keeps_its_first_draft(resume, provider):
    report = resume("reflect", "Close the door, please.")
    assert drafts(report) == ["Close the door.", "Close the door, please."]
    assert report["usage"]["calls"] > len(provider.requests)


def test_a_summary_killed_between_its_parts_is_finished(resume):
    assert resume("summary", scenarios.summarise)["output"].split() == scenarios.SUMMARY.split()


def test_a_search_killed_after_its_first_step_keeps_that_step(resume, provider):
    report = resume("reason", scenarios.LAST_STEP)
    assert (scenarios.FIRST_STEP in report["output"], report["details"]["answer"]) == (True, "$29")
    assert report["usage"]["calls"] > len(provider.requests)


@pytest.fixture
def remembering(redraft, tmp_path, monkeypatch):
    """The command line over the release's memory store, with lessons that never grow too old."""
    restore("memory", tmp_path / "redraft-home" / "memory" / "store.sqlite")
    monkeypatch.setenv("REDRAFT_MEMORY_MAX_AGE_DAYS", "1000000")
    monkeypatch.setenv("REDRAFT_MEMORY_HALF_LIFE_DAYS", "1000000")
    return redraft


def test_stored_runs_are_listed_shown_counted_and_forgotten(remembering, tmp_path):
    lunch, drill = json.loads(remembering("runs", "--json").out)
    assert (lunch["summary"], drill["status"], drill["laps"]) == ("Announce lunch.", "verified", 2)
    assert drafts(json.loads(remembering("show", drill["run_id"], "--json").out)) == [
        "Drill today.",
        "Drill today. Ops",
    ]
    assert "Drill today. Ops" in remembering("show", drill["run_id"], "--html", "run.html").out
    assert "Announce the drill." in (tmp_path / "run.html").read_text(encoding="utf-8")
    stats = json.loads(remembering("stats", "--json").out)
    assert (stats["runs"], stats["verified"], stats["corrections"]) == (2, 2, 1)
    assert remembering("forget", drill["run_id"]).code == 0
    assert [run["run_id"] for run in json.loads(remembering("runs", "--json").out)] == [lunch["run_id"]]


def test_stored_lessons_and_corrections_are_listed_and_exported(remembering):
    lessons = json.loads(remembering("lessons", "--json").out)
    assert sorted(lesson["status"] for lesson in lessons) == ["promoted", "proposed"]
    cases = [json.loads(line) for line in remembering("lessons", "--export").out.splitlines()]
    assert {"Drill today.", "Lunch at one. Ops", "Lunch at noon. Ops"} <= {case["draft"] for case in cases}


def test_a_stored_instruction_and_a_stored_lesson_reach_a_new_run(remembering, provider):
    provider.script = ["Lunch at noon. Ops"]
    assert remembering("reflect", "Announce lunch.", "--pattern", "Ops$", "--critic", "none", "--memory").code == 0
    prompt = json.dumps(provider.requests[0])
    assert ("End every notice with Ops." in prompt, "Lunch is at noon." in prompt) == (True, True)
    assert len(json.loads(remembering("runs", "--json").out)) == 3
