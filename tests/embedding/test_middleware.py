import asyncio

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    dynamic_prompt,
)
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from redraft import ReflectionMiddleware, UnverifiedError
from redraft.checks import tool_use
from redraft.testing import ScriptedModel, verdict
from tests.embedding.support import THREAD, Refund, calling, salted, shown, typed, within_policy

ASK = {"messages": [("user", "What is in the soup?")]}
EITHER_ORDER = pytest.mark.parametrize("order", [1, -1], ids=["ours first", "ours last"])
EITHER_WAY = pytest.mark.parametrize("reenter", [False, True])


def pantry() -> str:
    """Lists the ingredients."""
    return "leeks, salt"


def shelf() -> str:
    """Lists the pots."""
    return "one pan"


def ours(**options):
    return ReflectionMiddleware(**{"critic": None, "checks": [salted], **options})


def agent(model, *middleware, **options):
    return create_agent(model, [pantry, shelf], middleware=middleware, checkpointer=InMemorySaver(), **options)


def answers(state):
    return [message.text for message in state["messages"] if message.type == "ai" and not message.tool_calls]


@pytest.mark.parametrize("awaited", [False, True])
def test_findings_send_the_agent_back_to_its_tools_and_stay_out_of_the_thread(awaited):
    model = ScriptedModel(["Leeks.", calling("pantry"), "Leeks and salt.", "Yes, salt."])
    graph = agent(model, ours(reenter=True))
    state = asyncio.run(graph.ainvoke(ASK, THREAD)) if awaited else graph.invoke(ASK, THREAD)
    assert (answers(state), state["reflection"]["status"]) == (["Leeks and salt."], "verified")
    assert [message.type for message in state["messages"]] == ["human", "ai", "tool", "ai"]
    assert all("No salt." in shown(request) for request in model.requests[1:])
    assert state["reflection"]["usage"]["calls"] == 3

    graph.invoke({"messages": ["Really?"]}, THREAD)
    assert "No salt." not in shown(model.requests[-1])


def test_without_reentry_a_missing_call_costs_no_revision():
    model = ScriptedModel(["Leeks."])
    state = agent(model, ours(checks=[tool_use(required=["pantry"])])).invoke(ASK, THREAD)
    assert (state["reflection"]["status"], len(model.requests)) == ("unverified", 1)


@EITHER_WAY
def test_the_best_draft_stands_when_a_revision_is_worse(reenter):
    checks = [salted, lambda draft: None if "Leeks" in draft else "No leeks."]
    model = ScriptedModel(["Leeks.", "Water.", "Stones."])
    state = agent(model, ours(checks=checks, reenter=reenter, max_iterations=2, on_unverified="plain")).invoke(
        ASK, THREAD
    )
    assert (answers(state), state["reflection"]["stop_reason"]) == (["Leeks."], "stalled")


def test_an_agent_that_only_calls_tools_after_a_finding_meets_the_budget():
    model = ScriptedModel(["Leeks.", calling("pantry")])
    state = agent(model, ours(reenter=True, token_budget=2000, on_unverified="plain")).invoke(ASK, THREAD)
    assert (answers(state), state["reflection"]["stop_reason"]) == (["Leeks."], "token_budget")


@EITHER_WAY
@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
def test_a_typed_answer_is_judged_and_keeps_its_type(strategy, reenter):
    model = ScriptedModel([typed(strategy, 80), typed(strategy, 50)])
    graph = agent(model, ours(checks=[within_policy], reenter=reenter), response_format=strategy(Refund))
    state = graph.invoke(ASK, THREAD)
    assert (state["structured_response"], state["reflection"]["status"]) == (Refund(amount=50), "verified")
    assert "80 is over the limit" in shown(model.requests[1])
    assert sum(message.type == "ai" for message in state["messages"]) == 1


def test_prose_from_a_reviser_is_not_verified_as_a_typed_answer():
    middleware = ours(checks=[within_policy], reviser=ScriptedModel(["Fifty, then."]))
    state = agent(ScriptedModel([typed(ToolStrategy, 80)]), middleware, response_format=ToolStrategy(Refund)).invoke(
        ASK, THREAD
    )
    assert (state["structured_response"], state["reflection"]["status"]) == (Refund(amount=80), "unverified")


@EITHER_ORDER
@EITHER_WAY
def test_with_retries(order, reenter):
    retry = ModelRetryMiddleware(max_retries=1, initial_delay=0, jitter=False)
    model = ScriptedModel([OSError("busy"), "Leeks.", OSError("busy"), "Leeks and salt."])
    state = agent(model, *[ours(reenter=reenter), retry][::order]).invoke(ASK, THREAD)
    assert (answers(state), state["reflection"]["status"]) == (["Leeks and salt."], "verified")


@EITHER_ORDER
def test_the_account_of_a_failed_call_is_never_verified(order):
    retry = ModelRetryMiddleware(max_retries=0)
    state = agent(ScriptedModel([OSError("no salt")]), *[ours(), retry][::order]).invoke(ASK, THREAD)
    assert (state["reflection"] or {}).get("status") != "verified"


@EITHER_ORDER
def test_with_a_fallback(order):
    fallback = ModelFallbackMiddleware(ScriptedModel(["Leeks.", "Leeks and salt."]))
    state = agent(ScriptedModel([OSError("down")]), *[ours(), fallback][::order]).invoke(ASK, THREAD)
    assert (answers(state), state["reflection"]["status"]) == (["Leeks and salt."], "verified")


@EITHER_ORDER
def test_a_dynamic_prompt_reaches_the_revision_and_the_critic_once(order):
    model, critic = ScriptedModel(["Leeks.", "Leeks and salt."]), ScriptedModel([verdict()])
    prompt = dynamic_prompt(lambda request: "Speak as a chef.")
    agent(model, *[ours(critic=critic), prompt][::order]).invoke(ASK, THREAD)
    assert [shown(request).count("Speak as a chef.") for request in (*model.requests, *critic.requests)] == [1, 1, 1]


@EITHER_ORDER
def test_a_tool_that_ran_counts_after_the_turn_is_summarised(order):
    summarise = SummarizationMiddleware(ScriptedModel(["They asked."]), trigger=("messages", 4), keep=("messages", 1))
    model = ScriptedModel([calling("pantry"), calling("shelf"), "Leeks and salt."])
    middleware = ours(checks=[tool_use(required=["pantry"])])
    state = agent(model, *[middleware, summarise][::order]).invoke(ASK, THREAD)
    assert "leeks, salt" not in shown(state["messages"])
    assert state["reflection"]["status"] == "verified"


@EITHER_ORDER
def test_a_revision_is_redacted_like_any_answer(order):
    redact = PIIMiddleware("email", apply_to_output=True)
    model = ScriptedModel(["Leeks.", "Ask cook@example.com for salt."])
    state = agent(model, *[ours(), redact][::order]).invoke(ASK, THREAD)
    assert answers(state) == ["Ask [REDACTED_EMAIL] for salt."]


@EITHER_ORDER
def test_a_tool_call_after_a_finding_waits_for_its_approval(order):
    model = ScriptedModel(["Leeks.", calling("pantry"), "Leeks and salt."])
    graph = agent(model, *[ours(reenter=True), HumanInTheLoopMiddleware({"pantry": True})][::order])
    assert "__interrupt__" in graph.invoke(ASK, THREAD)
    state = graph.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert (answers(state), len(state["reflection"]["iterations"]), len(model.requests)) == (["Leeks and salt."], 2, 3)


def test_an_edit_is_judged_without_asking_the_model_again():
    model = ScriptedModel(["Leeks.", calling("pantry")])
    graph = agent(model, ours(escalate=True, max_iterations=1))
    graph.invoke(ASK, THREAD)
    state = graph.invoke(Command(resume={"action": "edit", "draft": "Only salt."}), THREAD)
    assert (answers(state), state["reflection"]["status"], len(model.requests)) == (["Only salt."], "verified", 1)


def test_an_answer_that_passes_is_the_same_message():
    content = [{"type": "text", "text": "Only salt.", "annotations": [{"type": "citation", "title": "Menu"}]}]
    usage = {"input_tokens": 3, "output_tokens": 2, "total_tokens": 5}
    said = AIMessage(content, id="own", usage_metadata=usage, response_metadata={"model_name": "m"})
    last = agent(ScriptedModel([said]), ours()).invoke(ASK, THREAD)["messages"][-1]
    assert (last.id, last.content, last.usage_metadata, last.response_metadata["model_name"]) == (
        "own",
        content,
        usage,
        "m",
    )


def test_drafts_stream_only_when_asked_and_the_critic_never_does():
    def streamed(**options):
        middleware = ours(critic=ScriptedModel([verdict()]), **options)
        events = agent(ScriptedModel(["Leeks.", "Only salt."]), middleware).stream(ASK, THREAD, stream_mode="messages")
        return [(message.text, metadata.get("iteration")) for message, metadata in events]

    assert streamed() == [("Only salt.", None)]
    assert streamed(stream_drafts=True) == [("Leeks.", 1), ("Only salt.", 2)]


@EITHER_ORDER
def test_a_retry_does_not_swallow_the_refusal_to_answer(order):
    middleware = [ours(on_unverified="raise", max_iterations=1), ModelRetryMiddleware(initial_delay=0)][::order]
    with pytest.raises(UnverifiedError) as raised:
        agent(ScriptedModel(["Leeks."]), *middleware).invoke(ASK, THREAD)
    assert raised.value.report["output"] == "Leeks."


def test_a_providers_error_stays_out_of_the_message():
    state = agent(ScriptedModel(["Leeks.", OSError("key sk-1 is spent")]), ours()).invoke(ASK, THREAD)
    assert "Leeks." in answers(state)[0] and "sk-1" not in answers(state)[0]
    assert "sk-1" in state["reflection"]["error"]
