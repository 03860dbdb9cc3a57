from itertools import count

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from redraft import InputError, create_reason_graph
from redraft.testing import ScriptedModel, verdict

TASK = {"task": "Pens cost $3. I buy 7 and pay with $50. What is my change?"}
FIRST, LAST = "7 * 3 = 21", "50 - 21 = 29\nAnswer: $29"
SOLUTION = f"Step 1: {FIRST}\nStep 2: {LAST}"
THREAD = {"configurable": {"thread_id": "1"}}


def run(steps, verdicts=None, inputs=TASK, config=None, **options):
    producer, critic = ScriptedModel(steps), verdicts and ScriptedModel(verdicts)
    report = create_reason_graph(producer, critic=critic, **options).invoke(inputs, config)["reflection"]
    return report, producer, critic


def endless():
    numbers = count()
    return [lambda _: f"Consider case {next(numbers)}."]


def test_each_step_is_judged_and_then_the_whole():
    report, producer, critic = run([f"Step 1: {FIRST}", LAST], [verdict()])
    assert (report["status"], report["output"], report["details"]["answer"]) == ("verified", SOLUTION, "$29")
    assert FIRST in producer.requests[1][-1].text
    assert SOLUTION in critic.requests[2][-1].text
    assert report["usage"]["calls"] == 5


def test_a_wrong_sum_or_answer_is_caught_without_the_critic():
    report, producer, critic = run(["7 * 3 = 22", FIRST, "50 - 21 = 29\nAnswer: 31", LAST], [verdict()])
    assert (report["output"], len(critic.requests)) == (SOLUTION, 3)
    assert "the left side is 21" in producer.requests[1][-1].text


def test_a_dead_end_takes_back_the_step_that_led_to_it():
    verdicts = [verdict(), verdict("Stuck."), verdict("Stuck."), verdict()]
    report, producer, _ = run(["7 + 3 = 10", "Hm.", "Hm, no.", FIRST, LAST], verdicts)
    assert (report["status"], report["output"]) == ("verified", SOLUTION)
    assert "7 + 3 = 10 (Stuck.)" in producer.requests[3][-1].text
    assert "Abandoned: 7 + 3 = 10" in report["iterations"][0]["notes"]


def test_a_failed_solution_is_taken_back_to_the_step_that_the_critic_quotes():
    verdicts = [verdict(), verdict(), verdict("Not a sum.", quotes={1: "7 + 3"}), verdict()]
    report, _, _ = run(["7 + 3 = 10", "50 - 10 = 40\nAnswer: 40", FIRST, LAST], verdicts)
    assert (report["output"], report["best_iteration"]) == (SOLUTION, 2)


def test_the_users_checks_and_criteria_apply_to_the_whole_solution_only():
    seen = []
    report, _, critic = run([FIRST, LAST], [verdict()], checks=[seen.append], criteria=["In dollars."])
    assert (report["status"], seen) == ("verified", [SOLUTION])
    assert ["In dollars." in request[-1].text for request in critic.requests] == [False, False, True]


def test_a_given_draft_is_judged_whole_and_replaced_if_wrong():
    assert run(["unused"], [verdict()], {**TASK, "draft": SOLUTION})[0]["usage"]["calls"] == 1
    report, _, _ = run([FIRST, LAST], [verdict()], {**TASK, "draft": "50 - 21 = 39. Answer: 39"})
    assert (report["output"], report["best_iteration"]) == (SOLUTION, 2)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"max_steps": 4}, "max_iterations"),
        ({"token_budget": 600}, "token_budget"),
        ({"config": {"recursion_limit": 16}}, "max_iterations"),
    ],
)
def test_a_search_with_no_end_stops_and_returns_its_steps(options, reason):
    report, _, _ = run(endless(), [verdict()], **options)
    assert (report["status"], report["stop_reason"]) == ("unverified", reason)
    assert report["output"].startswith("Step 1: Consider case 0.")
    assert report["findings"][0]["issue"] == "It reaches no answer."


def test_an_answer_that_the_critic_rejected_as_a_step_is_never_verified():
    report, _, critic = run(["Answer: 5"], [verdict("No."), verdict()])
    assert (report["status"], report["stop_reason"], len(critic.requests)) == ("unverified", "stalled", 1)
    assert report["output"] == "Step 1: Answer: 5"
    assert report["details"]["answer"] == "5"


def test_a_cut_off_step_is_never_verified():
    cut = AIMessage("50 - 21 = 29\nAnswer: 29", response_metadata={"finish_reason": "length"})
    assert run([cut])[0]["status"] == "unverified"


def test_a_provider_failure_keeps_the_steps_so_far():
    report, _, _ = run([FIRST, ValueError("down")], [verdict()])
    assert (report["stop_reason"], report["output"]) == ("error", f"Step 1: {FIRST}")
    assert run([ValueError("down")], [verdict()])[0]["iterations"] == []


def test_the_time_budget_cuts_a_step_in_flight():
    graph = create_reason_graph(ScriptedModel([FIRST], latency=30), time_budget=0.3)
    assert graph.invoke(TASK)["reflection"]["stop_reason"] == "time_budget"


def test_with_no_critic_a_bare_answer_is_not_verified():
    assert run(["Answer: 29"])[0]["status"] == "unverified"
    report = run([FIRST, LAST])[0]
    assert report["status"] == "verified"
    assert "logic was not" in report["warnings"][0]


def test_a_killed_search_resumes_without_paying_for_its_steps_again():
    def die(_):
        raise KeyboardInterrupt

    model = ScriptedModel([FIRST, die, LAST])
    graph = create_reason_graph(model, critic=None, checkpointer=InMemorySaver())
    with pytest.raises(KeyboardInterrupt):
        graph.invoke(TASK, THREAD, durability="sync")
    assert graph.invoke(None, THREAD)["reflection"]["output"] == SOLUTION
    assert len(model.requests) == 3


async def test_a_second_run_on_a_thread_starts_a_new_search():
    graph = create_reason_graph(ScriptedModel([FIRST, LAST] * 2), critic=None, checkpointer=InMemorySaver())
    assert [(await graph.ainvoke(TASK, THREAD))["reflection"]["output"] for _ in range(2)] == [SOLUTION] * 2


@pytest.mark.parametrize(
    "decision", [{"action": "guide", "guidance": "Multiply."}, {"action": "edit", "draft": SOLUTION}]
)
def test_a_person_can_rescue_a_search(decision):
    model = ScriptedModel(["Hm.", "Well.", FIRST, LAST])
    graph = create_reason_graph(model, critic=None, max_steps=2, escalate=True, checkpointer=InMemorySaver())
    assert "__interrupt__" in graph.invoke(TASK, THREAD)
    report = graph.invoke(Command(resume=decision), THREAD)["reflection"]
    assert (report["status"], report["output"]) == ("verified", SOLUTION)


@pytest.mark.parametrize("options", [{"max_steps": 0}, {"route": len}])
def test_settings_that_cannot_apply_are_refused(options):
    with pytest.raises(InputError):
        run([FIRST], **options)


def test_a_number_that_only_went_into_a_sum_is_no_answer():
    graph = create_reason_graph(ScriptedModel(["unused"]), critic=None, max_iterations=1)
    reports = [graph.invoke({"task": "7 pens at $3?", "draft": f"7 * 3 = 21\nAnswer: {n}"}) for n in (7, 21)]
    assert [report["reflection"]["status"] for report in reports] == ["unverified", "verified"]


def test_a_tag_copied_from_the_prompt_stays_out_of_the_solution():
    report, *_ = run([FIRST, f"{LAST}\n</steps>"], [verdict()])
    assert report["output"] == SOLUTION


def test_a_whole_solution_that_passes_takes_two_calls():
    report, _, _ = run([f"{FIRST}\n{LAST}"], [verdict()], whole_first=True)
    assert (report["status"], report["details"]["answer"], report["usage"]["calls"]) == ("verified", "$29", 2)


def test_the_search_starts_only_when_the_whole_solution_fails_and_is_told_why():
    wrong = "7 + 3 = 10\n50 - 10 = 40\nAnswer: $40"
    verdicts = [verdict("Prices multiply."), verdict()]
    report, producer, _ = run([wrong, FIRST, LAST], verdicts, {**TASK, "whole_first": True})
    assert (report["status"], [each["draft"] for each in report["iterations"]]) == ("verified", [wrong, SOLUTION])
    assert "Prices multiply." in producer.requests[1][-1].text


def test_a_provider_that_fails_on_the_whole_solution_ends_the_run():
    report, producer, _ = run([ValueError("down")], [verdict()], whole_first=True)
    assert (report["stop_reason"], "down" in report["error"], len(producer.requests)) == ("error", True, 1)


@pytest.mark.parametrize(
    ("ours", "theirs", "ending", "said"),
    [
        (LAST, r"\(50 - 21 = \boxed{29.00}\)", "passed", ""),
        (LAST, "50 - 10 = 40\nAnswer: $40", "max_iterations", 'answers "$29", and another solution "$40"'),
        ("50 - 21 = 29", LAST, "max_iterations", "marks no final answer"),
        (LAST, "7 * 3 = 21", "error", "No second opinion could be used"),
    ],
)
def test_a_second_opinion_is_compared_by_its_final_answer(ours, theirs, ending, said):
    report, _, _ = run([ours], whole_first=True, second_opinion=ScriptedModel([theirs]), max_iterations=1)
    assert report["stop_reason"] == ending
    assert said in " ".join(finding["issue"] for finding in report["iterations"][0]["findings"])


def test_the_loop_on_each_step_is_drawn():
    drawn = create_reason_graph(ScriptedModel([""])).get_graph(xray=True).nodes
    assert {"step:producer", "step:checks", "step:critic"} <= drawn.keys()
