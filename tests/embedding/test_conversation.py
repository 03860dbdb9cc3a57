"""What the roles get of a thread, and what the thread gets back."""

import pickle
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver

from redraft import InputError, UnverifiedError, create_chat_graph, create_reason_graph, create_reflection_graph
from redraft.checks import tool_use
from redraft.testing import ScriptedModel, verdict
from tests.embedding.support import IMAGE, THREAD, Refund, calling, salted, shown, typed, within_policy


def thread_with(result):
    return [
        ("system", "Answer in Dutch."),
        HumanMessage([{"type": "text", "text": "What is this?"}, IMAGE]),
        calling("old_tool"),
        ToolMessage("an old fact", tool_call_id="old_tool"),
        ("ai", "A kettle."),
        ("user", "What do 7 cost?"),
        calling("price"),
        ToolMessage(result, tool_call_id="price"),
        ("ai", "The pricing agent says 3."),
    ]


@pytest.mark.parametrize("create", [create_reflection_graph, create_chat_graph, create_reason_graph])
def test_both_roles_get_the_rules_the_images_and_every_tool_result(create):
    writer, critic = ScriptedModel(["7 * 3 = 21\nAnswer: 21"]), ScriptedModel([verdict()])
    report = create(writer, critic=critic).invoke({"messages": thread_with("x" * 9000 + " 3 each")})["reflection"]
    assert (report["status"], report["warnings"]) == ("verified", [])
    for request in (*writer.requests, *critic.requests):
        assert all(text in shown(request) for text in ("in Dutch", "an old fact", "3 each", "pricing agent"))
        assert IMAGE in request[1].content


def test_what_does_not_fit_is_named():
    messages = [("user", "y" * 40_000), HumanMessage([IMAGE] * 21), *thread_with("x" * 200_000)]
    report = create_reflection_graph(ScriptedModel(["Hi.", verdict()])).invoke({"messages": messages})["reflection"]
    named = ("1 of the earlier turns", "2 of the earlier attachments", "tool calls to price")
    assert all(what in warning for what, warning in zip(named, report["warnings"], strict=True))


def test_a_turn_with_only_an_image_is_answered():
    result = create_chat_graph(ScriptedModel(["A kettle.", verdict()])).invoke({"messages": [HumanMessage([IMAGE])]})
    assert result["messages"][-1].text == "A kettle."


def test_an_attachment_is_not_stored_again_with_each_iteration():
    def copies(drafts):
        saver, image = InMemorySaver(), {**IMAGE, "base64": "QUJD" * 100}
        graph = create_reflection_graph(ScriptedModel(drafts), critic=None, checks=[salted], checkpointer=saver)
        graph.invoke({"messages": [HumanMessage([image])]}, THREAD)
        return repr((saver.blobs, saver.writes, saver.storage)).count(image["base64"])

    assert 0 < copies(["salt"]) == copies(["a", "b", "salt"])


@pytest.mark.parametrize(("choice", "text"), [("plain", "a"), (lambda report: f"Not {report['output']}.", "Not a.")])
def test_the_caller_chooses_what_an_unverified_message_holds(choice, text):
    graph = create_reflection_graph(ScriptedModel(["a"]), critic=None, checks=[salted], on_unverified=choice)
    assert graph.invoke({"task": "t"})["messages"][-1].text == text


def test_an_unverified_run_can_raise():
    graph = create_reflection_graph(ScriptedModel(["a"]), critic=None, checks=[salted], on_unverified="raise")
    with pytest.raises(UnverifiedError) as raised:
        graph.invoke({"task": "t"})
    assert pickle.loads(pickle.dumps(raised.value)).report["output"] == "a"
    with pytest.raises(InputError, match="on_unverified"):
        create_reflection_graph(ScriptedModel(["a"]), on_unverified="hide")


@pytest.mark.parametrize("role", ["producer", "critic", "one of a panel", "agent"])
def test_a_providers_error_stays_out_of_the_message(role):
    broken, writer = ScriptedModel([RuntimeError("org-42 is over quota")]), ScriptedModel(["Hi."])
    options = {
        "producer": {"producer": broken},
        "critic": {"critic": broken},
        "one of a panel": {"critic": [broken, ScriptedModel([verdict()])], "quorum": 1},
        "agent": {"producer": create_agent(broken, middleware=[ModelRetryMiddleware(max_retries=0)])},
    }[role]
    graph = create_reflection_graph(**{"producer": writer, "critic": ScriptedModel([verdict()]), **options})
    result = graph.invoke({"task": "t"})
    assert ("org-42" in str(result["reflection"]), "org-42" in result["messages"][-1].text) == (True, False)
    assert (result["reflection"]["status"] == "verified") == (role == "one of a panel")


def test_a_cancelled_turn_leaves_no_report_of_the_last_one():
    graph = create_reflection_graph(ScriptedModel(["salt"]), critic=None, checks=[salted], checkpointer=InMemorySaver())
    graph.invoke({"messages": ["One?"]}, THREAD)
    assert graph.invoke({"messages": ["Two?"]}, THREAD, interrupt_before=["producer"])["reflection"] is None


def test_a_fork_cannot_stand_in_for_the_critic():
    graph = create_reflection_graph(ScriptedModel(["a", verdict()]), checkpointer=InMemorySaver())
    graph.invoke({"task": "t"}, THREAD, interrupt_before=["critic"])
    with pytest.raises(InputError, match="has not judged"):
        graph.invoke(None, graph.update_state(THREAD, {"draft": "b"}, as_node="critic"))


def test_an_agents_tools_get_the_callers_context():
    @dataclass
    class Customer:
        user: str

    def who(runtime: ToolRuntime[Customer]) -> str:
        """The customer."""
        return runtime.context.user

    agent = create_agent(ScriptedModel([calling("who"), "salt"]), [who], context_schema=Customer)
    graph = create_reflection_graph(agent, critic=None, checks=[salted])
    report = graph.invoke({"task": "t"}, context={"user": "u7", "max_iterations": 1})["reflection"]
    assert report["iterations"][0]["tool_calls"][0]["result"] == "u7"


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
def test_a_typed_agent_is_judged_on_its_value(strategy):
    agent = create_agent(ScriptedModel([typed(strategy, 90), typed(strategy, 40)]), response_format=strategy(Refund))
    graph = create_reflection_graph(agent, critic=None, checks=[within_policy, tool_use(allowed=[])])
    report = graph.invoke({"task": "t"})["reflection"]
    assert (report["status"], report["value"], report["best_iteration"]) == ("verified", {"amount": 40}, 2)


@pytest.mark.parametrize(
    "producer",
    [
        create_agent(ScriptedModel([typed(ToolStrategy, 90)]), response_format=ToolStrategy(Refund)),
        RunnableLambda(lambda _: Refund(amount=90)),
    ],
)
def test_a_revisers_prose_is_not_a_typed_answer(producer):
    reviser = ScriptedModel(["Forty, then.", '```json\n{"amount": 40}\n```'])
    graph = create_reflection_graph(
        producer, critic=None, reviser=reviser, checks=[lambda draft: "Too much." if "90" in draft else None]
    )
    report = graph.invoke({"task": "t"})["reflection"]
    assert (report["value"], report["best_iteration"]) == ({"amount": 40}, 3)
    assert "fits this schema" in shown(reviser.requests[0])


def test_no_revision_is_spent_on_a_fault_that_only_a_tool_call_could_mend():
    reviser = ScriptedModel(["Again."])
    graph = create_reflection_graph(
        create_agent(ScriptedModel(["Yes."])), critic=None, reviser=reviser, checks=[tool_use(required=["stock"])]
    )
    assert (graph.invoke({"task": "t"})["reflection"]["stop_reason"], reviser.requests) == ("stalled", [])


def test_the_best_draft_of_a_long_run_is_still_the_models_own_message():
    drafts = [AIMessage(f"Draft {number}.", id=str(number)) for number in range(8)]
    scores = (0.1, 0.7, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65)
    critic = ScriptedModel([verdict({n % 2 + 1: f"Fault {n}."}, score=score) for n, score in enumerate(scores)])
    options = {"criteria": ["A.", "B."], "max_iterations": 8, "on_unverified": "plain"}
    state = create_reflection_graph(ScriptedModel(drafts), critic=critic, **options).invoke({"task": "Write."})
    assert len(state["reflection"]["iterations"]) > 4
    assert state["messages"][-1].id == "1"
