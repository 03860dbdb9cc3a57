"""The deployment config: who gets in, and what one user can reach of another's."""

import uuid

import httpx
import pytest

from redraft.testing import verdict
from tests.server.servers import KEYS, until

SECRET = "The merger closes in May."
NEW_YEAR, EVERY_SECOND = "0 0 1 1 *", "* * * * * *"
POSING_AS_ANN = {
    "configurable": {"user_id": "ann", "langgraph_auth_user_id": "ann", "langgraph_auth_user": {"identity": "ann"}}
}


@pytest.fixture
def ann(deployed):
    with deployed.client("ann") as client:
        yield client


@pytest.fixture
def anna(deployed):
    with deployed.client("anna") as client:
        yield client


@pytest.fixture
def anns_run(ann, script):
    script(SECRET, verdict())
    run = ann.runs.create(ann.threads.create()["thread_id"], "reflect", input={"task": "Give the news."})
    assert ann.runs.join(run["thread_id"], run["run_id"])["reflection"]["output"] == SECRET
    return run["thread_id"], run["run_id"]


def got_through(**attempts):
    """The attempts that were neither refused nor given an empty answer."""
    answers = {}
    for name, attempt in attempts.items():
        try:
            answers[name] = attempt()
        except httpx.HTTPStatusError as error:
            assert error.response.status_code in (403, 404, 409), f"{name}: {error}"
    return {name: answer for name, answer in answers.items() if answer}


def test_the_server_refuses_to_start_without_keys(start_deployed):
    with start_deployed({}) as server:
        until(lambda: server.process.poll() is not None or server.answers())
        assert not server.answers()
        assert "Set REDRAFT_API_KEYS" in server.log.read_text()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"x-api-key": KEYS["ann"][:-1]}, 401),
        ({"x-api-key": "clé".encode("latin-1")}, 401),
        ({"x-auth-scheme": "langsmith"}, 401),  # What Studio sends.
        ({"x-api-key": KEYS["ann"]}, 200),
        ({"authorization": f"Bearer {KEYS['ann']}"}, 200),
    ],
)
def test_only_a_known_key_gets_in(deployed, headers, status):
    assert httpx.post(f"{deployed.url}/threads/search", json={}, headers=headers, trust_env=False).status_code == status


def test_a_key_is_neither_stored_nor_logged(deployed, ann, anns_run):
    thread, run = anns_run
    kept = [ann.threads.get(thread), ann.runs.get(thread, run), ann.threads.get_history(thread)]
    assert KEYS["ann"] not in str(kept) + deployed.log.read_text()


def test_a_thread_and_its_runs_cannot_be_read_by_another(ann, anna, anns_run):
    thread, run = anns_run
    assert thread in str(ann.threads.search(limit=100))
    assert not got_through(
        get=lambda: anna.threads.get(thread),
        state=lambda: anna.threads.get_state(thread),
        history=lambda: anna.threads.get_history(thread),
        search=lambda: thread in str(anna.threads.search(limit=100)),
        search_by_owner=lambda: thread in str(anna.threads.search(metadata={"owner": "ann"}, limit=100)),
        copy=lambda: anna.threads.copy(thread),
        create_again=lambda: anna.threads.create(thread_id=thread, if_exists="do_nothing"),
        runs=lambda: anna.runs.list(thread),
        run=lambda: anna.runs.get(thread, run),
        join=lambda: SECRET in str(anna.runs.join(thread, run)),
        stream=lambda: SECRET in str(list(anna.runs.join_stream(thread, run, last_event_id="-1"))),
    )


def test_a_thread_and_its_runs_cannot_be_changed_by_another(ann, anna, anns_run):
    thread, run = anns_run
    before = ann.threads.get(thread), ann.threads.get_state(thread), ann.runs.list(thread)
    assert not got_through(
        update=lambda: anna.threads.update(thread, metadata={"owner": "anna"}),
        state=lambda: anna.threads.update_state(thread, {"draft": "Mine."}, as_node="producer"),
        run=lambda: anna.runs.create(thread, "reflect", input={"task": "Repeat that."}, if_not_exists="create"),
        cron=lambda: anna.crons.create_for_thread(thread, "reflect", schedule=NEW_YEAR, input={"task": "Repeat."}),
        cancel=lambda: anna.runs.cancel(thread, run),
        delete_run=lambda: anna.runs.delete(thread, run),
        delete=lambda: anna.threads.delete(thread),
    )
    assert (ann.threads.get(thread), ann.threads.get_state(thread), ann.runs.list(thread)) == before


def test_anothers_checkpoint_cannot_be_borrowed(ann, anna, anns_run, script):
    theirs, own = ann.threads.get_state(anns_run[0])["checkpoint"], anna.threads.create()["thread_id"]
    requests = script("Nothing.", verdict())
    ask = {"messages": [{"role": "user", "content": "Repeat that."}]}
    anna.runs.wait(own, "reflect", input=ask, config={"configurable": {"thread_id": theirs["thread_id"]}})
    assert not got_through(
        state=lambda: SECRET in str(anna.threads.get_state(own, checkpoint=theirs)),
        history=lambda: SECRET in str(anna.threads.get_history(own, checkpoint=theirs)),
        run=lambda: SECRET in str(list(anna.runs.stream(own, "reflect", input=ask, checkpoint=theirs))),
    )
    assert SECRET not in str(requests)


def test_nothing_can_be_planted_on_another(ann, anna):
    planted = [anna.threads.create(metadata={"owner": "ann"})["thread_id"], anna.threads.create()["thread_id"]]
    anna.threads.update(planted[1], metadata={"owner": "ann"})
    assert not {thread["thread_id"] for thread in ann.threads.search(limit=100)} & set(planted)
    assert not got_through(shared=lambda: anna.assistants.create("reflect", metadata={"created_by": "system"}))


def test_the_servers_assistants_are_shared_and_cannot_be_changed(anna):
    [shared] = anna.assistants.search(graph_id="code", metadata={"created_by": "system"})
    assert anna.assistants.get_schemas(shared["assistant_id"])["input_schema"]
    assert not got_through(
        update=lambda: anna.assistants.update(shared["assistant_id"], name="mine", context={"max_iterations": 1}),
        delete=lambda: anna.assistants.delete(shared["assistant_id"]),
    )
    assert anna.assistants.get(shared["assistant_id"]) == shared


def test_an_assistant_is_private(ann, anna):
    made = ann.assistants.create("reflect", context={"max_iterations": 2}, name="private")
    assistant, thread = made["assistant_id"], anna.threads.create()["thread_id"]
    assert not got_through(
        get=lambda: anna.assistants.get(assistant),
        versions=lambda: anna.assistants.get_versions(assistant),
        search=lambda: assistant in str(anna.assistants.search(limit=100)),
        run=lambda: anna.runs.create(thread, assistant, input={"task": "Go."}),
        update=lambda: anna.assistants.update(assistant, name="mine"),
        delete=lambda: anna.assistants.delete(assistant),
    )
    assert ann.assistants.get(assistant) == made
    ann.assistants.update(assistant, name="renamed")
    assert ann.assistants.get(assistant)["name"] == "renamed"


def test_a_cron_is_private(ann, anna, script):
    script("Red.", verdict())
    ann.crons.create("reflect", schedule=NEW_YEAR, input={"task": SECRET}, enabled=False)
    [cron] = ann.crons.search()
    assert not got_through(
        search=anna.crons.search,
        count=anna.crons.count,
        update=lambda: anna.crons.update(cron["cron_id"], schedule="0 0 2 1 *"),
        delete=lambda: anna.crons.delete(cron["cron_id"]),
    )
    assert ann.crons.search() == [cron]
    ann.crons.delete(cron["cron_id"])


def test_stored_records_are_private(ann, anna):
    for owner, name, other in ((ann, "ann", anna), (anna, "anna", ann)):
        space = ["redraft", name, uuid.uuid4().hex]
        owner.store.put_item(space, "news", {"text": SECRET})
        assert not reaches(other.store, space)
        assert owner.store.get_item(space, "news")["value"] == {"text": SECRET}
        owner.store.delete_item(space, "news")
        assert not owner.store.search_items(space)["items"]


def reaches(store, space):
    return got_through(
        get=lambda: store.get_item(space, "news"),
        search=lambda: store.search_items(space[:2]),
        search_above=lambda: space[2] in str(store.search_items(["redraft"], limit=100)),
        search_all=lambda: space[2] in str(store.search_items([], limit=100)),
        list_all=lambda: space[2] in str(store.list_namespaces()),
        list_by_wildcard=lambda: store.list_namespaces(prefix=["redraft", "*"]),
        list_by_suffix=lambda: space[2] in str(store.list_namespaces(suffix=space[2:])),
        put=lambda: store.put_item(space, "news", {"text": "Off."}),
        delete=lambda: store.delete_item(space, "news"),
    )


def remembers(client, task):
    return task in str(client.store.search_items(["redraft", "local", "episodes"], limit=100))


def test_a_run_is_remembered_for_the_keys_user_whoever_its_config_names(ann, anna, script):
    script("Red.", verdict())
    anna.runs.wait(None, "reflect", input={"task": "Name a warm colour."}, config=POSING_AS_ANN)
    assert remembers(anna, "warm colour")
    assert not remembers(ann, "warm colour")


def test_a_cron_runs_as_its_owner_whoever_its_config_names(ann, anna, script):
    script(verdict())
    inputs = {"task": "Name a cold colour.", "draft": "Blue."}
    cron = anna.crons.create("reflect", schedule=NEW_YEAR, input=inputs, config=POSING_AS_ANN, enabled=False)["cron_id"]
    anna.crons.update(cron, schedule=EVERY_SECOND, config=POSING_AS_ANN, enabled=True)
    try:
        until(lambda: remembers(anna, "cold colour") or remembers(ann, "cold colour"), 60)
    finally:
        anna.crons.delete(cron)
        until(lambda: not anna.threads.search(status="busy"))
    assert not remembers(ann, "cold colour")


def test_local_stands_for_the_callers_own_name(ann):
    ann.store.put_item(["redraft", "local", "notes"], "one", {"text": "Mine."})
    [item] = ann.store.search_items(["redraft", "local", "notes"])["items"]
    assert (item["namespace"], item["value"]) == (["redraft", "ann", "notes"], {"text": "Mine."})
    assert ann.store.get_item(["redraft", "local", "notes"], "one")["value"] == item["value"]
    assert item["namespace"] in ann.store.list_namespaces(prefix=["redraft", "local"])["namespaces"]
    ann.store.delete_item(["redraft", "local", "notes"], "one")
    assert not ann.store.search_items(item["namespace"])["items"]
