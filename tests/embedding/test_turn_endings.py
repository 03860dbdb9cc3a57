import asyncio

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware, after_model, before_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from redraft import ReflectionMiddleware
from redraft.testing import ScriptedModel
from tests.embedding.support import THREAD, Refund, calling, salted, within_policy

ASK = {"messages": [("user", "What is in the soup?")]}
EITHER_WAY = pytest.mark.parametrize("reenter", [False, True])


def pantry() -> str:
    """Lists the ingredients."""
    return "leeks"


@tool(return_direct=True)
def menu() -> str:
    """Shows the menu."""
    return "Soup."


def ours(**options):
    return ReflectionMiddleware(**{"critic": None, "checks": [salted], **options})


def agent(replies, *middleware, **options):
    model = ScriptedModel(replies)
    graph = create_agent(model, [pantry, menu], middleware=middleware, checkpointer=InMemorySaver(), **options)
    return graph.with_config(recursion_limit=30)


def refunded(replies, **options):
    graph = agent(replies, ours(checks=[within_policy], **options), response_format=ToolStrategy(Refund))
    return graph.invoke(ASK, THREAD)


def refund(amount):
    return calling("Refund", amount=amount)


def refund_and_tool(amount):
    return AIMessage("", tool_calls=[*calling("pantry").tool_calls, *refund(amount).tool_calls])


@pytest.mark.parametrize("before", [[], [refund(90)]], ids=["first draft", "revision"])
def test_a_typed_answer_beside_a_tool_call_does_not_escape_judgement(before):
    state = refunded([*before, refund_and_tool(80), refund(50)], reenter=True)
    assert (state["structured_response"], state["reflection"]["status"]) == (Refund(amount=50), "verified")
    assert [message.text for message in state["messages"]].count("leeks") == 1


def test_without_reentry_a_typed_revision_runs_no_tool():
    state = refunded([refund(80), refund_and_tool(50)])
    assert [message.text for message in state["messages"][1:]] == [state["reflection"]["output"]]
    assert state["structured_response"] == Refund(amount=50)


@EITHER_WAY
def test_an_answer_that_never_parses_ends_unverified(reenter):
    state = refunded([refund("lots")], reenter=reenter)
    assert (state["structured_response"], state["reflection"]["status"]) == (None, "unverified")


def test_the_agents_own_retry_costs_no_iteration():
    assert refunded([refund("lots"), refund(50)], max_iterations=1)["reflection"]["status"] == "verified"


@EITHER_WAY
def test_the_best_draft_stands_when_no_revision_parses(reenter):
    state = refunded([refund(80), refund("lots")], reenter=reenter)
    assert (state["structured_response"], state["reflection"]["status"]) == (Refund(amount=80), "unverified")


@pytest.mark.parametrize("first", ["Salt.", "Leeks."])
def test_a_turn_that_a_guardrail_answers_has_no_report(first):
    @before_agent(can_jump_to=["end"])
    def guardrail(state, runtime):
        return {"messages": [AIMessage("Blocked.")], "jump_to": "end"} if len(state["messages"]) > 1 else None

    graph = agent([first.lower()], guardrail, ours())
    assert graph.invoke(ASK, THREAD)["reflection"]
    state = asyncio.run(graph.ainvoke(ASK, THREAD))
    assert (state["messages"][-1].text, state["reflection"]) == ("Blocked.", None)


@pytest.mark.parametrize(
    "update", [{"messages": [AIMessage("Soup.")]}, {"messages": [HumanMessage("Go on.")], "jump_to": "model"}]
)
def test_a_report_does_not_vouch_for_a_later_message(update):
    @after_model(can_jump_to=["model"])
    def go_on(state, runtime):
        return update if len(state["messages"]) == 2 else None

    state = agent(["Only salt.", calling("menu")], ours(), go_on).invoke(ASK, THREAD)
    assert (state["messages"][-1].text, state["reflection"]) == ("Soup.", None)


def test_a_redacted_answer_keeps_its_report():
    graph = agent(["Ask cook@example.com for salt."], ours(), PIIMiddleware("email", apply_to_output=True))
    assert graph.invoke(ASK, THREAD)["reflection"]["status"] == "verified"
