import pytest
from langgraph.checkpoint.memory import InMemorySaver

from redraft import InputError, create_chat_graph
from redraft.graphs.chat.checks import word_limit
from redraft.testing import ScriptedModel, verdict


def test_a_forgotten_constraint_is_fixed_before_the_reply_joins_the_thread():
    model = ScriptedModel(["Noted.", verdict(), "Almonds.", verdict({2: "Nuts."}, blocking=False), "Figs.", verdict()])
    graph, thread = create_chat_graph(model, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    graph.invoke({"messages": [("user", "No nuts.")]}, thread)
    result = graph.invoke({"messages": [("user", "A snack?")]}, thread)
    assert [message.text for message in result["messages"]] == ["No nuts.", "Noted.", "A snack?", "Figs."]
    assert "user: No nuts.\n\nassistant: Noted." in model.requests[3][-1].text


@pytest.mark.parametrize(
    "ask",
    [lambda turns: {"messages": [*turns, ("user", "A snack?")]}, lambda turns: {"messages": turns, "task": "A snack?"}],
)
def test_both_roles_see_the_system_turn_and_what_the_user_said_long_ago(ask):
    model = ScriptedModel(["Figs.", verdict()])
    turns = [("system", "Be terse."), ("user", "No nuts."), ("ai", "Old reply."), *[("user", "Hi"), ("ai", "Hi")] * 6]
    create_chat_graph(model).invoke(ask(turns))
    for request in model.requests:
        text = request[-1].text
        assert ("Be terse." in text, "No nuts." in text, "Old reply." in text) == (True, True, False)
        assert text.count("A snack?") == 1


def test_turns_that_do_not_fit_are_owned_up_to():
    turns = [("user", "No nuts."), ("ai", "x" * 40_000), ("user", "A snack?")]
    model = ScriptedModel(["Figs.", verdict()])
    assert "1 of the earlier turns" in create_chat_graph(model).invoke({"messages": turns})["reflection"]["warnings"][0]
    assert "No nuts." in model.requests[1][-1].text


def test_code_holds_a_reply_to_the_length_that_was_asked_for():
    turns = [("user", "Keep your answers under 3 words."), ("ai", "OK."), ("user", "A snack?")]
    graph = create_chat_graph(ScriptedModel(["You could take some figs.", "Figs.", verdict()]))
    assert graph.invoke({"messages": turns})["reflection"]["output"] == "Figs."


@pytest.mark.parametrize(
    ("requests", "limit"),
    [
        (["Answer in 20 words or fewer: why?"], 20),
        (["Answer in 20 words or fewer: why?", "And how?"], None),
        (["From now on reply in at most 9 words.", "Why?"], 9),
        (["Replies under 9 words.", "Forget the word limit.", "Why?"], None),
        (["Replies under 9 words.", "Now write a 200-word story."], None),
        (["Is a haiku under 17 words?"], None),
    ],
)
def test_a_word_limit_lasts_as_long_as_the_user_meant(requests, limit):
    assert word_limit(requests) == limit


def test_a_chat_with_nothing_to_review_it_is_refused():
    with pytest.raises(InputError, match="nothing to check"):
        create_chat_graph(ScriptedModel(["Hi."]), critic=None).invoke({"task": "Hello"})
