"""Arbitrary sequences of replies, verdicts and failures."""

from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

from redraft import Finding, Recipe, Role, create_graph, create_reflection_graph
from redraft.testing import ScriptedModel, verdict
from tests.invariants import assert_sound

SALTS = ("salt", "sea salt", "rock salt")
CUT_OFF = AIMessage("salt, cut", response_metadata={"finish_reason": "length"})
drafts = st.sampled_from(
    ["salt", "sea salt", "rock salt", "sugar", "flour", "crash salt", "...", "", CUT_OFF, OSError()]
)
verdicts = st.sampled_from(
    [verdict(), verdict("No."), verdict({2: "Hm."}, blocking=False, score=0.2), "{", "OK", "", CUT_OFF, OSError()]
)
settings = st.fixed_dictionaries(
    {"max_iterations": st.integers(1, 6)},
    optional={
        "token_budget": st.integers(1, 1000),
        "candidates": st.integers(1, 3),
        "strategy": st.just("fresh"),
        "history": st.just("full"),
        "critic_mode": st.just("fresh"),
        "verdict": st.just("sentinel"),
    },
)


def salted(draft):
    if "crash" in draft:
        raise ValueError(draft)
    return None if "salt" in draft else f"No salt in {draft}."


@given(st.lists(drafts, min_size=1, max_size=6), st.lists(verdicts, min_size=1, max_size=6), settings)
def test_every_run_keeps_the_promises(drafts, verdicts, settings):
    producer, critic = ScriptedModel(drafts), ScriptedModel(verdicts)
    graph = create_reflection_graph(producer, critic=critic, checks=[salted], criteria=["A.", "B."], **settings)
    report = graph.invoke({"task": "Season it."})["reflection"]

    assert_sound(report, max_iterations=settings["max_iterations"])
    requests = producer.requests + critic.requests
    assert report["usage"]["calls"] == len(requests)
    assert report["iterations"] or isinstance(drafts[0], OSError)
    if report["status"] == "verified":
        assert report["output"] in SALTS
        assert f"<draft>\n{report['output']}\n</draft>" in critic.requests[-1][-1].text
    spent = 0
    for lap in report["iterations"]:
        assert spent < settings.get("token_budget", float("inf"))
        spent += lap["usage"]["input_tokens"] + lap["usage"]["output_tokens"]
    for request in requests:
        assert [message.type for message in request] == ["system", *["human", "ai"] * (len(request) // 2 - 1), "human"]
        assert all(message.text for message in request)


class Seasoning(Recipe):
    def checks(self, inputs):
        return [salted, lambda draft: Finding("From the sea?", quote="sea", suspicion=True) if "sea" in draft else None]

    def compare(self, inputs, draft, opinion):
        return None if draft == opinion else f"{opinion}, not {draft}"


def taste() -> str:
    return "salty"


TASTE = AIMessage("", tool_calls=[{"id": "1", "name": "taste", "args": {}}])
scripts = st.lists(verdicts | st.sampled_from([verdict(), verdict({3: "No."}), TASTE]), min_size=1, max_size=5)


@given(
    st.lists(drafts, min_size=1, max_size=4),
    st.lists(scripts, min_size=1, max_size=3),
    st.lists(drafts, max_size=2),
    st.integers(1, 3),
    settings,
)
def test_panels_tools_and_opinions_keep_the_promises(drafts, scripts, opinions, quorum, settings):
    producer, critics = ScriptedModel(drafts), [ScriptedModel(script) for script in scripts]
    others, quorum = [ScriptedModel([opinion]) for opinion in opinions], min(quorum, len(critics))
    roles = [Role(critic, tools=[taste]) for critic in critics]
    options = {"critic": roles, "quorum": quorum, "second_opinion": others, "criteria": ["A.", "B."], **settings}
    report = create_graph(Seasoning(), producer, **options).invoke({"task": "Season it."})["reflection"]

    assert_sound(report, max_iterations=settings["max_iterations"])
    assert report["usage"]["calls"] == sum(len(model.requests) for model in (producer, *critics, *others))
    if report["status"] == "verified":
        best = report["iterations"][report["best_iteration"] - 1]
        assert report["output"] in SALTS
        assert not opinions or any(opinion in SALTS for opinion in opinions)
        assert sum(review["outcome"] == "passed" for review in best.get("reviews", report["checks"][-1:])) >= quorum
        doubts = ("sea" in report["output"]) + len({o for o in opinions if o in SALTS} - {report["output"]})
        assert sum(finding["waived"] for finding in report["findings"]) == doubts
    spent = 0
    for iteration in report["iterations"]:
        assert spent < settings.get("token_budget", float("inf"))
        assert len(iteration.get("critic_tool_calls", ())) <= 6 * len(critics)
        spent += iteration["usage"]["input_tokens"] + iteration["usage"]["output_tokens"]
