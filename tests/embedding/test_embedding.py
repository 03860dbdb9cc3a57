"""The loop inside someone else's graph or agent, and someone else's chain or agent inside the loop."""

import asyncio
import operator
from dataclasses import dataclass
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.managed import RemainingSteps
from langgraph.types import Command

from redraft import InputError, ReflectionMiddleware, as_node, create_reflection_graph
from redraft.testing import ScriptedModel, verdict

THREAD = {"configurable": {"thread_id": "1"}}
CUT_OFF = AIMessage("salt", response_metadata={"finish_reason": "length"})


def salted(draft):
    return None if "salt" in draft else "No salt."


def loop(*drafts, **options):
    return create_reflection_graph(ScriptedModel(drafts), critic=None, checks=[salted], **options)


@dataclass
class HostContext:
    model: str = "theirs"
    max_iterations: int = 1


class HostState(MessagesState):
    remaining_steps: RemainingSteps
    reflection: dict
    after: bool


def host(node, state=HostState, context_schema=None):
    parent = StateGraph(state, context_schema).add_node("reflect", node).add_node("next", lambda _: {"after": True})
    return parent.add_edge(START, "reflect").add_edge("reflect", "next").compile(InMemorySaver())


@pytest.mark.parametrize("context", [None, HostContext(), {"model": "theirs", "max_iterations": 1}])
def test_a_subgraph_adds_one_message_a_turn_whatever_the_context(context):
    parent = host(loop("a", "salt", "b", "more salt"), context_schema=HostContext if context == HostContext() else None)
    for question in ("One?", "Two?"):
        state = parent.invoke({"messages": [("user", question)]}, THREAD, context=context)
        assert (state["after"], len(state["reflection"]["iterations"])) == (True, 2)
    assert [message.text for message in state["messages"]] == ["One?", "salt", "Two?", "more salt"]


def test_a_parent_passes_settings_under_the_key_redraft():
    context = {"redraft": {"max_iterations": 1}}
    state = host(loop("a", "salt")).invoke({"messages": [("user", "One?")]}, THREAD, context=context)
    assert state["reflection"]["stop_reason"] == "max_iterations"


@pytest.mark.parametrize("subgraphs", [False, True])
def test_no_draft_reaches_the_message_stream(subgraphs):
    stream = host(loop("a", "salt")).stream({"messages": ["One?"]}, THREAD, stream_mode="messages", subgraphs=subgraphs)
    assert [(item[1] if subgraphs else item)[0].text for item in stream] == ["salt"]


class Chain(TypedDict):
    messages: Annotated[list, operator.add]
    draft: bool
    copy: str
    status: str
    after: bool


async def test_the_helper_maps_keys_and_adds_no_duplicates():
    parent = host(as_node(loop("salt"), outputs={"messages": "messages", "copy": "output", "status": "status"}), Chain)
    state = await parent.ainvoke({"messages": [HumanMessage("One?")], "draft": True}, THREAD)
    assert [message.text for message in state["messages"]] == ["One?", "salt"]
    assert (state["copy"], state["status"], state["draft"]) == ("salt", "verified", True)


def test_an_escalation_reaches_the_parent_through_the_helper():
    node = as_node(
        loop("a", escalate=True), inputs={"task": lambda _: "t", "draft": "copy"}, outputs={"copy": "output"}
    )
    parent = host(node, Chain)
    assert parent.invoke({"copy": "plain"}, THREAD)["__interrupt__"][0].value["report"]["output"] == "plain"
    assert parent.invoke(Command(resume={"action": "edit", "draft": "salt"}), THREAD)["copy"] == "salt"


def test_a_mapping_that_cannot_work_is_refused():
    with pytest.raises(InputError, match="not an input"):
        as_node(loop("a"), inputs={"tests": "x"})
    with pytest.raises(InputError, match="has no 'copy'"):
        host(as_node(loop("a"), inputs={"task": "copy"}), Chain).invoke({"draft": True}, THREAD)


def pantry(opened):
    @tool
    def look(shelf: str) -> str:
        """Look at a shelf."""
        opened.append(shelf)
        return "rock salt"

    return look


LOOK = AIMessage("", tool_calls=[{"name": "look", "args": {"shelf": "top"}, "id": "1"}])


@pytest.mark.parametrize("asynchronous", [False, True])
def test_middleware_revises_the_answer_and_runs_no_tool_again(asynchronous):
    opened, model = [], ScriptedModel([LOOK, "Nothing.", "Some salt.", verdict()])
    agent = create_agent(model, [pantry(opened)], middleware=[ReflectionMiddleware(checks=[salted])])
    inputs = {"messages": [("user", "What is there?")]}
    state = asyncio.run(agent.ainvoke(inputs)) if asynchronous else agent.invoke(inputs)
    assert [message.text for message in state["messages"]] == ["What is there?", "", "rock salt", "Some salt."]
    assert (state["reflection"]["status"], opened) == ("verified", ["top"])
    assert all("rock salt" in request[1].text for request in model.requests[2:])


def test_middleware_streams_no_draft_and_verifies_no_cut_off_answer():
    middleware = ReflectionMiddleware(critic=None, checks=[salted])
    agent = create_agent(ScriptedModel([CUT_OFF, "Some salt."]), middleware=[middleware])
    assert [m.text for m, _ in agent.stream({"messages": ["What?"]}, stream_mode="messages")] == ["Some salt."]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: ChatPromptTemplate([("user", "Cook: {order}")]) | model | StrOutputParser(),
        lambda model: model.with_retry(),
        lambda model: RunnableLambda(lambda messages: model.invoke(messages).text),
        create_agent,
    ],
)
def test_any_runnable_can_produce_and_its_calls_are_counted_and_vetted(wrap):
    graph = create_reflection_graph(wrap(ScriptedModel([CUT_OFF, "more salt"])), critic=None, checks=[salted])
    report = graph.invoke({"task": "Soup."})["reflection"]
    assert (report["output"], report["best_iteration"], report["usage"]["calls"]) == ("more salt", 2, 2)


def test_an_agent_cannot_be_its_own_critic():
    with pytest.raises(InputError, match="cannot be the critic"):
        create_reflection_graph(create_agent(ScriptedModel(["x"])))
