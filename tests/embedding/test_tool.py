import asyncio

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from redraft import InputError, as_tool, create_code_graph, create_reflection_graph, create_summary_graph
from redraft.testing import ScriptedModel
from tests.embedding.support import THREAD, calling, salted, shown


def loop(*drafts, **options):
    return create_reflection_graph(ScriptedModel(drafts), **{"critic": None, "checks": [salted], **options})


def agent_with(tool, **arguments):
    model = ScriptedModel([calling(tool.name, **arguments), "Done."])
    return create_agent(model, [tool], checkpointer=InMemorySaver())


def result_of(tool, **arguments):
    return asyncio.run(agent_with(tool, **arguments).ainvoke({"messages": ["Cook."]}, THREAD))["messages"][2]


def test_the_agent_reads_the_outcome_and_the_program_gets_the_report():
    result = result_of(as_tool(loop("Soup.", "Soup with salt.")), task="A recipe.")
    assert result.text == "This is verified.\n\nSoup with salt."
    assert len(result.artifact["iterations"]) == 2


@pytest.mark.parametrize("choice", ["flag", "plain", "raise"])
def test_unverified_work_says_so_whatever_the_graph_would_tell_a_person(choice):
    text = as_tool(loop("Soup.", max_iterations=1, on_unverified=choice)).invoke({"task": "A recipe."})
    assert text.startswith("This is unverified") and "No salt." in text and "Soup." in text


def test_the_schema_is_small():
    model = ScriptedModel(["x"])
    assert set(as_tool(create_code_graph(model)).args) == {"task"}
    assert set(as_tool(create_summary_graph(model)).args) == {"task", "source"}
    assert set(as_tool(create_summary_graph(model), arguments=["style"]).args) == {"task", "style"}
    with pytest.raises(InputError, match="'sorce' is not an input"):
        as_tool(create_summary_graph(model), inputs={"sorce": "Text."})


def test_a_fixed_input_is_used_and_cannot_be_replaced():
    model = ScriptedModel(["Soup with salt."])
    tool = as_tool(create_reflection_graph(model, critic=None, checks=[salted]), inputs={"source": "Leeks only."})
    refused = result_of(tool, task="A recipe.", source="Anything.")
    assert (refused.status, refused.text, model.requests) == ("error", "This tool takes no source.", [])
    result_of(tool, task="A recipe.")
    assert "Leeks only." in shown(model.requests[0])


def test_a_person_can_be_asked_from_inside_the_tool():
    agent = agent_with(as_tool(loop("Soup.", max_iterations=1, escalate=True)), task="A recipe.")
    assert "__interrupt__" in agent.invoke({"messages": ["Cook."]}, THREAD)
    state = agent.invoke(Command(resume={"action": "edit", "draft": "Add salt."}), THREAD)
    assert state["messages"][2].text == "This is verified.\n\nAdd salt."
