"""Several critics, and critics with tools."""

import threading

import pytest
from langchain_core.messages import AIMessage

from redraft import Finding, InputError, Role, create_reflection_graph
from redraft.testing import ScriptedModel, verdict
from tests.graphs.scripted import outcomes


def panel(*scripts):
    return tuple(ScriptedModel(script) for script in scripts)


def test_critics_judge_side_by_side(run):
    everyone = threading.Barrier(3, timeout=20)
    critic = [lambda _: (everyone.wait(), verdict())[1]]
    graph = create_reflection_graph(ScriptedModel(["x"]), critic=list(panel(critic, critic, critic)))
    report = graph.invoke({"task": "t"})["reflection"]
    assert (report["status"], [*report["models"]]) == ("verified", ["producer", "critic", "critic_2", "critic_3"])


def test_all_must_pass_and_each_has_its_own_history(run):
    one, two = critics = panel([verdict("Too long."), verdict()], [verdict()])
    assert run(["a", "b"], critics)["best_iteration"] == 2
    assert ["Too long." in str(critic.requests[1]) for critic in (one, two)] == [True, False]


def test_the_producer_gets_each_finding_once_and_the_report_says_who_raised_it(run):
    producer = ScriptedModel(["a", "b"])
    critics = panel(*([verdict(issue), verdict()] for issue in ("It is too long.", "It is too long", "No price.")))
    findings = run(producer, critics)["iterations"][0]["findings"]
    assert [finding["raised_by"] for finding in findings] == [
        ["ScriptedModel (1)", "ScriptedModel (2)"],
        ["ScriptedModel (3)"],
    ]
    assert [producer.requests[1][-1].text.count(words) for words in ("too long", "No price")] == [1, 1]


@pytest.mark.parametrize("third", [verdict("Dull."), OSError("down")])
def test_a_quorum_passes_a_draft_and_the_reader_hears_of_the_dissent(run, third):
    report = run(["a"], panel([verdict()], [verdict()], [third]), quorum=2)
    assert report["status"] == "verified"
    assert report["caveats"][0].startswith("Not every critic passed it. ScriptedModel (3)")


def test_a_critic_that_errs_has_not_passed(run):
    report = run(["a"], panel([verdict()], [OSError("down")]))
    assert (report["stop_reason"], report["output"], outcomes(report)) == ("error", "a", {"critic": "error"})


def test_a_quorum_must_pass_the_whole_draft_and_not_one_criterion_each(run):
    critics = panel(*([verdict({number: "No."})] for number in (1, 2, 3)))
    assert run(["a"], critics, quorum=2, criteria=["A.", "B.", "C."], max_iterations=1)["status"] == "unverified"


def test_one_critic_cannot_dismiss_a_suspicion_for_the_panel(run):
    checks = [lambda _: Finding("Odd.", suspicion=True)]
    report = run(["a"], panel([verdict()], [verdict({2: "It is odd."})]), checks=checks, max_iterations=1)
    assert (outcomes(report)["check"], report["findings"][0]["waived"]) == ("failed", False)


@pytest.mark.parametrize(
    "options",
    [
        {"critic": []},
        {"critic": ["openai:a", "none"]},
        {"critic": ["openai:a", "openai:b"], "quorum": 3},
        {"quorum": 0},
        {"reviser": Role(tools=[len])},
        {"critic": Role(tools=["search"])},
    ],
)
def test_a_panel_that_cannot_work_is_refused(options):
    with pytest.raises(InputError):
        create_reflection_graph(ScriptedModel(["x"]), **options)


def asking(name="stock", **args):
    return AIMessage("", tool_calls=[{"id": "1", "name": name, "args": args or {"item": "kettle"}}])


def stock(item: str) -> int:
    """How many are left."""
    return {"kettle": 14}[item]


async def stock_later(item: str) -> int:
    return 14


@pytest.mark.parametrize("tool", [stock, stock_later])
def test_what_a_critics_tool_finds_reaches_the_critic_and_the_producer(run, tool):
    producer, critic = ScriptedModel(["9", "14"]), ScriptedModel([asking(tool.__name__), verdict("Wrong."), verdict()])
    report = run(producer, Role(critic, tools=[tool]))
    assert (report["best_iteration"], report["usage"]["calls"]) == (2, 5)
    assert '({"item": "kettle"}) -> 14' in critic.requests[1][-1].text
    assert '({"item": "kettle"}) -> 14' in producer.requests[1][-1].text


@pytest.mark.parametrize("call", [asking(item="sofa"), asking("other"), asking(wrong=1)])
def test_a_tool_that_fails_is_a_result_for_the_critic(run, call):
    report = run(["x"], Role(ScriptedModel([call, verdict()]), tools=[stock]))
    assert (report["status"], report["iterations"][0]["critic_tool_calls"][0]["failed"]) == ("verified", True)


def test_a_critic_that_only_calls_tools_is_stopped_and_passes_nothing(run):
    report = run(["x"], Role(ScriptedModel([asking()]), tools=[stock]))
    assert (report["stop_reason"], len(report["iterations"][0]["critic_tool_calls"])) == ("error", 6)


def test_no_tool_runs_once_the_budget_is_spent(run):
    seen, call = [], asking("note")
    call.usage_metadata = {"input_tokens": 500, "output_tokens": 1, "total_tokens": 501}

    def note(item: str) -> None:
        seen.append(item)

    report = run(["x"], Role(ScriptedModel([call]), tools=[note]), token_budget=400)
    assert (report["stop_reason"], seen) == ("token_budget", [])


class NoTools(ScriptedModel):
    def bind_tools(self, tools, **kwargs):
        raise NotImplementedError


@pytest.mark.parametrize(
    "make", [lambda: NoTools([verdict()]), lambda: ScriptedModel([ValueError("does not support tools"), verdict()])]
)
def test_a_critic_that_cannot_call_tools_still_rules(run, make):
    assert run(["x"], Role(make(), tools=[stock]))["status"] == "verified"
