import pytest

from redraft import InputError, create_plan_graph
from redraft.testing import ScriptedModel, verdict

DEAR, CHEAP = "1. Shop (cost: $60)\n2. Cook (cost: 0)", "1. Shop (cost: $40)\n2. Cook (cost: 0; after: 1)"


def run(replies, inputs, **options):
    return create_plan_graph(ScriptedModel(replies), **options).invoke(inputs)["reflection"]


def test_a_plan_over_the_budget_in_the_task_is_revised_before_any_critic_sees_it():
    report = run([DEAR, CHEAP, verdict()], {"task": "Plan a dinner for under $50."})
    assert (report["status"], report["usage"]["calls"]) == ("verified", 3)
    assert report["details"]["totals"] == {"cost": 40}


def test_each_part_of_the_task_is_tested_and_a_failure_comes_first():
    inputs = {"task": "Plan a dinner for Dr. Lee. No nuts; no oven\nAlso:\n- end by 9", "constraints": ["Vegan."]}
    report = run([CHEAP, verdict({3: "It bakes."}, blocking=False)], inputs, max_iterations=1)
    assert report["status"] == "unverified"
    assert [(row["text"], row["outcome"]) for row in report["details"]["checklist"] if row["by"] == "critic"] == [
        ("no oven", "failed"),
        ("Plan a dinner for Dr. Lee.", "passed"),
        ("No nuts", "passed"),
        ("Also: end by 9", "passed"),
        ("Vegan.", "passed"),
    ]


@pytest.mark.parametrize(("inputs", "status"), [({}, "verified"), ({"budget": 50}, "unverified")])
def test_only_a_limit_that_code_inferred_can_be_disputed(inputs, status):
    replies = [DEAR, f"{DEAR}\n<dispute>The limit is on the wine.</dispute>", verdict()]
    assert run(replies, {"task": "Plan a dinner, with wine under $50.", **inputs}, max_iterations=2)["status"] == status


def test_a_budget_of_nothing_is_a_budget():
    report = run([CHEAP], {"task": "Plan a dinner.", "budget": 0}, critic=None, max_iterations=1)
    assert "the limit is 0" in report["findings"][0]["issue"]
    assert "not its constraints" in report["warnings"][0]


@pytest.mark.parametrize(
    "inputs", [{"budget": -1}, {"budget": float("nan")}, {"max_minutes": 0}, {"constraints": [" "]}]
)
def test_bad_limits_are_refused(inputs):
    with pytest.raises(InputError):
        run([CHEAP], {"task": "Plan.", **inputs})


@pytest.mark.parametrize(("ruling", "status"), [(None, "unverified"), ([verdict()], "verified")])
def test_the_critic_rules_where_the_task_has_two_budgets(ruling, status):
    inputs = {"task": "A trip. Old budget: $900. New budget: $400", "draft": "1. Hotel: $800"}
    report = run(["unused"], inputs, critic=ruling and ScriptedModel(ruling), max_iterations=1)
    assert report["status"] == status
    assert "may limit the whole to 400" in report["iterations"][0]["findings"][0]["issue"]


def test_one_duration_among_many_steps_is_not_given_to_the_critic_as_a_total():
    draft = "## Day 1\n- Take the 40-minute train\n## Day 2\n- See the castle"
    report = run([verdict()], {"task": "Two days in Kyoto.", "draft": draft})
    assert (report["status"], report["iterations"][0]["evidence"], report["details"]["totals"]) == ("verified", "", {})


def test_the_producer_is_asked_for_no_markup_and_told_no_guessed_limit():
    model = ScriptedModel(["1. Shop — $40, 20 minutes\n2. During step 1, chat — $0, 15 minutes", verdict()])
    task = {"task": "Old budget: $900. New budget: $400", "max_minutes": 20}
    report = create_plan_graph(model).invoke(task)["reflection"]
    prompt = "".join(message.text for message in model.requests[0])
    assert (report["status"], report["details"]["totals"]) == ("verified", {"cost": 40, "time": 20})
    assert ("(cost:" in prompt, "(after:" in prompt, prompt.count("900")) == (False, False, 1)


def test_steps_with_no_price_beside_a_total_are_named_to_the_reader():
    inputs = {"task": "A day out under $50.", "draft": "1. Fly to Paris\n2. Lunch: $20\n\nTotal: $20"}
    report = run(["unused"], inputs, critic=None)
    assert (report["status"], report["caveats"][0]) == ("verified", "The total counts no cost for step 1.")


@pytest.mark.parametrize(
    ("draft", "status"),
    [
        ("1. Museum, 2 tickets at $18 — $36", "verified"),
        ("1. Museum, 2 tickets at $18 - $36", "verified"),
        ("1. Museum, 2 tickets at $18 — $18\n\nTotal: $18", "unverified"),
        ("1. Hotel — $300\n\n## Notes\n- Flights cost another $600.", "unverified"),
        ("1. Hotel — $300\n\n## Notes\n- A taxi is $30.\n- The $300 is paid ahead, out of the $500.", "verified"),
    ],
)
def test_prices_in_the_working_and_in_the_notes_are_held_to_the_limit(draft, status):
    report = run(["unused"], {"task": "A trip under $500.", "draft": draft}, critic=None, max_iterations=1)
    assert report["status"] == status
