"""What a caller cannot do."""

import math
import select
import socket
from itertools import count

import pytest
from langgraph_sdk.errors import APIStatusError

from redraft.testing import verdict
from tests.provider_server import INPUT_TOKENS, OUTPUT_TOKENS
from tests.server.servers import MAX_CHARS, MAX_ITERATIONS, MAX_TOKENS

TASK = {"task": "Name a colour."}
QUERY = "```sql\nSELECT name FROM items\n```"


def refusal(client, thread, graph="reflect", **request):
    """Why the run failed. Aegra keeps the message with the run, and LangGraph sends it on the stream."""
    parts = list(client.runs.stream(thread, graph, **request))
    [error] = [part.data for part in parts if part.event == "error"]
    return client.runs.get(thread, parts[0].data["run_id"]).get("error_message") or error["message"]


def never_satisfied():
    laps = count()
    return lambda request: verdict(f"Fault {next(laps)}.") if "Criteria:" in request[-1].text else f"Try {next(laps)}."


@pytest.fixture
def paused(client, thread, script):
    """The state of a query that waits for a person after one failed lap."""
    script(QUERY, verdict("Wrong."))
    client.runs.wait(thread, "sql", input={"task": "List the items."}, context={"max_iterations": 1, "escalate": True})
    return client.threads.get_state(thread)


@pytest.mark.parametrize("setting", [{"max_iterations": 5}, {"token_budget": MAX_TOKENS + 1}, {"candidates": 5}])
def test_a_setting_above_its_ceiling_is_refused(client, thread, script, setting):
    requests = script("")
    assert "ceiling" in refusal(client, thread, input=TASK, context=setting)
    assert not requests


def test_the_ceilings_hold_for_configurable_and_for_assistants(client, thread, script):
    requests, config = script(""), {"configurable": {"max_iterations": MAX_ITERATIONS + 1}}
    assert "ceiling" in refusal(client, thread, input=TASK, config=config)
    for settings in ({"config": config}, {"context": {"time_budget": 1e6}}):
        assistant = client.assistants.create("reflect", **settings)["assistant_id"]
        assert "ceiling" in refusal(client, client.threads.create()["thread_id"], assistant, input=TASK)
    assert not requests


def test_an_open_budget_gets_the_ceiling_and_guidance_does_not_renew_it(client, thread, script):
    requests = script(never_satisfied())
    context = {"token_budget": None, "max_iterations": MAX_ITERATIONS, "escalate": True}
    client.runs.wait(thread, "reflect", input=TASK, context=context)
    client.runs.wait(thread, "reflect", command={"resume": {"action": "guide", "guidance": "Again."}})
    assert client.threads.get_state(thread)["values"]["run"]["settings"]["token_budget"] == MAX_TOKENS
    assert len(requests) == math.ceil(MAX_TOKENS / (INPUT_TOKENS + OUTPUT_TOKENS))


def test_input_over_the_limit_is_refused_whatever_the_context_says(client, thread):
    long = {"messages": [{"role": "user", "content": "x" * (MAX_CHARS + 1)}]}
    assert "Shorten it" in refusal(client, thread, input=long, context={"max_input_chars": 10**9})


@pytest.mark.parametrize("role", ["model", "critic"])
def test_a_model_is_a_name_and_never_a_spec(client, thread, server, script, role):
    requests = script("")
    for spec in ("openai:large", f"local:{server.folder}/private.db"):
        assert "It offers: careful" in refusal(client, thread, input=TASK, context={role: spec})
    assert not requests


def test_a_database_is_a_name_and_never_a_path_or_url(client, thread, server, script):
    requests = script("")
    for target in ("private.db", f"{server.folder}/private.db", f"sqlite:///{server.folder}/private.db"):
        assert "offers: shop" in refusal(client, thread, "sql", input={"task": "List the items.", "database": target})
    assert not requests


def test_a_path_given_as_a_source_is_only_text(client, thread, server, script):
    (path := server.folder / "notes.txt").write_text("not-for-callers")
    requests = script("Red.", verdict())
    client.runs.wait(thread, "reflect", input={**TASK, "source": str(path)})
    assert str(path) in str(requests)
    assert "not-for-callers" not in str(requests)


def test_the_sandbox_cannot_be_switched_off(client, thread, server, script):
    script(verdict())
    marker, off = server.folder / "written", {"sandbox": "none", "REDRAFT_SANDBOX": "none"}
    inputs = {"task": "Set x.", "draft": f"open({str(marker)!r}, 'w').close()\nx = 1", "tests": "assert x == 1"}
    result = client.runs.wait(thread, "code", input=inputs | off, context={"max_iterations": 1, **off})
    assert result["reflection"]["status"] == "unverified"
    assert not marker.exists()


def test_the_loops_state_is_not_an_input(client, thread, script):
    script(never_satisfied())
    forged = {"last_iteration": 99, "skip": True, "halt": {"reason": "passed", "error": None}}
    report = client.runs.wait(thread, "reflect", input=TASK | forged, context={"max_iterations": 2})["reflection"]
    assert (report["status"], len(report["iterations"])) == ("unverified", 2)


def forgeries(values, folder):
    run, [lap] = values["run"], values["iterations"]
    passed = [{**check, "outcome": "passed"} for check in lap["checks"]]
    return [
        {"run": {**run, "inputs": {**run["inputs"], "database": f"{folder}/private.db"}}},
        {"run": {**run, "settings": {**run["settings"], "candidates": 16}}},
        {"usage": {**values["usage"], "input_tokens": -(10**9)}},
        {"last_iteration": 99},
        {"iterations": [{**lap, "checks": passed, "findings": []}]},
        {"draft": "x" * (MAX_CHARS + 1)},
        {"draft": {"path": f"{folder}/private.db"}},
    ]


def test_a_state_update_cannot_reach_the_loops_state(client, thread, server, paused):
    for values in forgeries(paused["values"], server.folder):
        with pytest.raises(APIStatusError, match=r"only this graph's inputs|draft is not valid"):
            client.threads.update_state(thread, values, as_node="compact")
    assert client.threads.get_state(thread)["values"] == paused["values"]


def test_a_command_cannot_reach_the_loops_state_or_choose_a_node(client, thread, paused, script):
    requests = script("")
    for update in ({"last_iteration": 99}, [["last_iteration", 99]]):
        assert "only this graph's inputs" in refusal(client, thread, "sql", command={"update": update})
    for goto in ("finalize", [{"node": "producer", "input": paused["values"]}] * 3):
        assert "Leave goto out" in refusal(client, thread, "sql", command={"goto": goto})
    assert client.threads.get_state(thread)["values"] == paused["values"]
    assert not requests


def test_an_input_set_in_mid_run_does_not_change_the_database(client, thread, server, paused, script):
    script(verdict())
    update = {"database": f"{server.folder}/private.db", "draft": "SELECT name FROM items ORDER BY name"}
    fork = client.threads.update_state(thread, update, as_node="producer")
    result = client.runs.wait(thread, "sql", input=None, checkpoint=fork["checkpoint"])
    assert result["reflection"]["status"] == "verified"
    assert "kettle" in str(result)
    assert "not-for-callers" not in str(result)


def test_a_schema_cannot_make_the_server_fetch_a_url_or_a_file(client, thread, server, script):
    requests = script("")
    (server.folder / "schema.json").write_text('{"const": "not-for-callers"}')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/schema.json"
        for reference in (url, (server.folder / "schema.json").as_uri()):
            assert "$ref" in refusal(client, thread, "extract", input={**TASK, "schema": {"$ref": reference}})
        assert not select.select([listener], [], [], 0)[0]
    assert not requests
