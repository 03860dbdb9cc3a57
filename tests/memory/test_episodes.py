import asyncio
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import AsyncSqliteStore

from redraft import InputError, create_reflection_graph
from redraft.memory import Journal, Memory, tallies
from redraft.testing import ScriptedModel


def graph_on(store, **options):
    check = lambda draft: "Sign it." if draft == "bad" else None  # noqa: E731
    return create_reflection_graph(ScriptedModel(["bad", "good"]), critic=None, checks=[check], store=store, **options)


def test_a_run_is_recorded_with_what_the_critic_said(run, journal):
    ruling = '{{"criteria": [{{"id": 1, "passed": {}, "issue": "{}"}}], "score": {}, "strengths": "Short.", {}}}'
    critic = ScriptedModel(
        [
            ruling.format("false", "No date.", 0.4, '"alternative": "Lead with the date."'),
            ruling.format("true", "", 0.9, '"alternative": ""'),
        ]
    )
    report = run("Write\na notice.", drafts=["one", "two"], critic=critic)
    [episode] = journal.runs()
    assert episode["report"] == report
    assert (episode["graph"], episode["summary"], episode["score"]) == ("reflect", "Write a notice.", 0.9)
    assert (episode["strengths"], episode["weaknesses"]) == ("Short.", ["No date."])
    assert episode["better_approach"] == "Lead with the date."


def test_recording_can_be_turned_off(run, journal):
    run(fault="Sign it.", record=False)
    assert (journal.stats()["runs"], journal.lessons()) == (0, [])


@pytest.mark.parametrize("page_runs", [1, 250])
def test_a_replayed_step_records_once(store, journal, monkeypatch, page_runs):
    monkeypatch.setattr(tallies, "PAGE_RUNS", page_runs)
    graph, thread = graph_on(store, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    graph.invoke({"task": "Write."}, thread)
    first = journal.runs()[0]["at"]
    graph.invoke(None, next(past for past in graph.get_state_history(thread) if past.next == ("finalize",)).config)
    [episode] = journal.runs()
    assert episode["at"] > first
    assert (journal.stats()["runs"], [group["count"] for group in journal.lessons()]) == (1, [1])


def test_text_that_stores_refuse_does_not_lose_the_run(run, journal):
    run("Nul \0 and half \ud83d", "Also \0.")
    assert journal.runs()[0]["summary"] == "Nul \ufffd and half \ufffd"


USERS = ["al", "alice", "AL", "a_", "a.b@example.com", "a~2eb@example~2ecom", "*", "%", "名"]


def test_users_see_only_their_own(run, store):
    for user in USERS:
        run(f"For {user}", remember=Memory(user=user))
    for user in USERS:
        assert [episode["summary"] for episode in Journal(store, Memory(user=user)).runs()] == [f"For {user}"]


def test_a_callers_config_cannot_name_the_user(store, journal):
    claimed = {"user_id": "ann", "langgraph_auth_user_id": "ann", "langgraph_auth_user": {"identity": "ann"}}
    graph_on(store).invoke({"task": "Write."}, {"configurable": claimed})
    assert (len(journal.runs()), Journal(store, Memory(user="ann")).runs()) == (1, [])


class Failing(InMemoryStore):
    def batch(self, ops):
        raise OSError("disk full")


def test_a_failing_store_fails_no_run_and_says_so(caplog):
    report = graph_on(Failing(), memory=True).invoke({"task": "Write."})["reflection"]
    assert report["status"] == "verified"
    assert "disk full" in report["warnings"][0]
    assert "may not have been recorded" in caplog.text


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_hanging_store_holds_no_run(monkeypatch, asynchronous):
    monkeypatch.setattr("redraft.nodes.recall.SECONDS", 0.02)
    monkeypatch.setattr("redraft.nodes.remember.SECONDS", 0.02)
    released = threading.Event()

    class Hanging(InMemoryStore):
        def batch(self, ops):
            released.wait()
            raise OSError("too late")

    graph, inputs = graph_on(Hanging()), {"task": "Write."}
    report = (asyncio.run(graph.ainvoke(inputs)) if asynchronous else graph.invoke(inputs))["reflection"]
    released.set()
    assert report["status"] == "verified"
    assert "no answer" in report["warnings"][0]


async def test_a_store_with_only_async_methods_works_on_its_own_loop():
    loop = asyncio.get_running_loop()

    class AsyncOnly(InMemoryStore):
        def batch(self, ops):
            raise NotImplementedError

        async def abatch(self, ops):
            loops.add(asyncio.get_running_loop())
            return await super().abatch(ops)

    store, loops = AsyncOnly(), set()
    await graph_on(store).ainvoke({"task": "Write."})
    assert loops == {loop}
    assert len(await asyncio.to_thread(Journal(store).runs)) == 1


async def test_langgraphs_async_sqlite_store_works():
    async with AsyncSqliteStore.from_conn_string(":memory:") as store:
        await graph_on(store).ainvoke({"task": "Write."})
        assert (await asyncio.to_thread(Journal(store).lessons))[0]["count"] == 1


def test_nothing_is_sent_to_a_stores_embedder():
    embedded = []
    store = InMemoryStore(index={"dims": 1, "embed": lambda texts: embedded.extend(texts) or [[1.0] for _ in texts]})
    graph_on(store).invoke({"task": "Write."})
    assert (len(Journal(store).runs()), embedded) == (1, [])


@pytest.mark.parametrize("setting", [{"half_life_days": 0}, {"min_quality": 2}, {"user": ""}, {"max_tokens": "many"}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Memory(**setting)
