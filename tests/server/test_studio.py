"""What only LangGraph's server has: Studio's forms and drawing, prefilled threads, and LangSmith."""

import json

import httpx
import pytest
from langgraph_sdk.errors import APIStatusError

from redraft.testing import verdict
from tests.server.servers import ROOT, until

GRAPHS = list(json.loads((ROOT / "langgraph.json").read_text())["graphs"])


def assistant_of(client, graph):
    [assistant] = client.assistants.search(graph_id=graph, metadata={"created_by": "system"})
    return assistant["assistant_id"]


@pytest.mark.parametrize("graph", GRAPHS)
def test_the_forms_are_small_and_described(client, graph):
    schemas = client.assistants.get_schemas(assistant_of(client, graph))
    assert schemas["output_schema"]["properties"].keys() == {"messages", "reflection"}
    assert schemas["state_schema"]
    for form in (schemas["input_schema"]["properties"], schemas["context_schema"]["properties"]):
        assert len(form) <= 15
        assert {name for name, field in form.items() if not field.get("description")} <= {"messages"}


def test_the_drawn_loop_has_no_edge_but_its_own(client):
    onward = {}
    for edge in client.assistants.get_graph(assistant_of(client, "reflect"))["edges"]:
        onward.setdefault(edge["source"], set()).add(edge["target"])
    assert onward == {
        "__start__": {"prepare"},
        "prepare": {"producer"},
        "producer": {"checks"},
        "checks": {"critic"},
        "critic": {"count_iteration", "escalate", "finalize"},
        "count_iteration": {"detect_stall"},
        "detect_stall": {"compact", "escalate", "finalize"},
        "compact": {"producer"},
        "escalate": {"compact", "finalize"},
        "finalize": {"__end__"},
    }


def test_a_thread_cannot_be_created_with_the_loops_state(client):
    with pytest.raises(APIStatusError, match="only this graph's inputs"):
        steps = [{"updates": [{"values": {"last_iteration": 99}, "as_node": "prepare"}]}]
        client.threads.create(graph_id="reflect", supersteps=steps)


def test_the_api_offers_no_webhook(server):
    request = httpx.get(f"{server.url}/openapi.json", trust_env=False).json()["components"]["schemas"]["CronCreate"]
    assert "schedule" in request["properties"]
    assert "webhook" not in request["properties"]


def test_a_trace_names_each_lap_and_role_and_carries_the_verdicts_and_the_stop_reason(
    client, thread, script, langsmith
):
    script("Loud.", verdict("Not a colour."), "Red.", verdict())
    run = client.runs.create(thread, "reflect", input={"task": "Name a colour."})["run_id"]
    client.runs.join(thread, run)
    spans = until(lambda: langsmith.trace(run), 30)

    calls = [span["name"] for span in spans if ", lap " in span["name"]]
    assert calls == ["producer, lap 1", "critic, lap 1", "reviser, lap 2", "critic, lap 2"]
    models = [span["extra"]["metadata"] for span in spans if span["run_type"] == "llm"]
    assert [f"{model['role']}, lap {model['lap']}" for model in models] == calls
    laps = [span["outputs"]["iterations"][-1] for span in spans if span["name"] == "critic"]
    assert [[finding["issue"] for finding in lap["findings"]] for lap in laps] == [["Not a colour."], []]
    report = spans[0]["outputs"]["reflection"]
    assert (report["status"], report["stop_reason"]) == ("verified", "passed")
