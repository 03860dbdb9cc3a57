"""A graph on a real server, wherever a local one can go."""

import asyncio
import json
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.pregel.remote import RemoteGraph
from langgraph.types import Command

from redraft import as_node, as_tool, create_reflection_graph
from tests.embedding.support import THREAD, salted
from tests.server.servers import langgraph_dev

GRAPHS = """
from langchain.agents import create_agent
from redraft import create_reflection_graph
from redraft.testing import ScriptedModel

def cook(request):
    return "Soup with salt." if "No salt." in request[-1].text else "Soup."

options = {"critic": None, "checks": [lambda draft: None if "salt" in draft else "No salt."]}
loop = create_reflection_graph(ScriptedModel([cook]), **options)
asking = create_reflection_graph(ScriptedModel([cook]), escalate=True, max_iterations=1, **options)
agent = create_agent(ScriptedModel([cook]))
"""


class Kitchen(TypedDict, total=False):
    order: str
    dish: str


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "kitchen.py").write_text(GRAPHS)
    graphs = {name: f"./kitchen.py:{name}" for name in ("loop", "asking", "agent")}
    (folder / "langgraph.json").write_text(json.dumps({"dependencies": ["."], "graphs": graphs}))
    with langgraph_dev("langgraph.json", folder, {}) as server:
        server.ready()
        yield lambda name: RemoteGraph(name, url=server.url)


def kitchen(graph):
    step = as_node(graph, inputs={"task": "order"}, outputs={"dish": "output"})
    return StateGraph(Kitchen).add_node("cook", step).add_edge(START, "cook").compile(InMemorySaver())


# One test, so that parallel workers do not each start a server.
def test_as_a_node_a_tool_and_a_producer(remote):
    assert asyncio.run(kitchen(remote("loop")).ainvoke({"order": "Soup."}, THREAD))["dish"] == "Soup with salt."

    waiting = kitchen(remote("asking"))
    assert waiting.invoke({"order": "Soup."}, THREAD)["__interrupt__"][0].value["report"]["output"] == "Soup."
    assert waiting.invoke(Command(resume={"action": "edit", "draft": "Add salt."}), THREAD)["dish"] == "Add salt."

    assert as_tool(remote("loop")).invoke({"task": "Soup."}) == "This is verified.\n\nSoup with salt."

    report = create_reflection_graph(remote("agent"), critic=None, checks=[salted]).invoke({"task": "Soup."})[
        "reflection"
    ]
    assert (report["status"], report["output"]) == ("verified", "Soup with salt.")
