import pytest

from redraft.checks.base import as_result
from redraft.checks.limits import limits_in
from redraft.checks.plan import plan_checks, read_plan


def issues(draft, task=""):
    results = [as_result(check.run(draft)) for check in plan_checks(limits_in(task))]
    return " ".join(finding.issue for result in results for finding in result.findings)


@pytest.mark.parametrize(
    ("task", "limits"),
    [
        ("A party for under $1,200.", {"cost": 1200}),
        ("My budget is 300 euros; finish within 2 hours", {"cost": 300, "time": 120}),
        ("on a $2k budget", {"cost": 2000}),
        ("Budget: $500, with the cake under $50", {"cost": 500}),
        ("in at most 1 hour 30 minutes", {"time": 90}),
        ("a 3-day trip, hotels under $100 per night, at least $20 for gifts", {}),
        ("a hotel within 10 minutes of the station, within 3 days", {}),
    ],
)
def test_limits_on_the_whole_plan_are_read_from_the_task(task, limits):
    assert {limit["measure"]: float(limit["most"]) for limit in limits_in(task)} == limits


@pytest.mark.parametrize(
    "draft",
    [
        "1. Buy a $99 lookalike (cost: $20)\n2. Cook (cost: 20; after: 1)\n3. Eat (cost: free)",
        "**Step 1:** Buy\n   - Cost: $10-$20\n   1. inner\n### Step 2. Cook\n**Cost:** 20 dollars",
        "1) Bread for $20 and wine for $20\n2) Eat (cost: 0)",
        "1. Tickets (cost: 2 x $20)",
        "1. Tickets (cost: $10 × 4)",
        "1. Tickets (cost: 2 x 20, time: 5 minutes)",
        "1. Tickets (cost: 2 x $20 = $40)",
        "1. Tickets (cost: $20 + $20)",
        "1. Tickets (cost: $40 ($10 per person))",
        "1. Tickets, $40 (4 x $10)",
        "1. Tickets, $15 + $25 = $40\nTotal: $15 + $25 = $40",
        "1. Tickets (cost: $10 each x 2 x 2)",
        "1. Park (cost: free entry, $40 for parking)",
        "1. Hall: $40 - 3 hours\n\nThat keeps to your $50 budget.",
        "1. Tickets (cost: 40) for 2, and 3 more",
        "| # | What | Cost |\n|---|---|---|\n| 1 | Buy | $15 |\n| 2 | Cook | $25 |\n| Total | | $40 |",
        "1. Buy for $15\nSubtotal: $15\n2. Cook for $25\n\n**Total cost:** $40 (under the $50 budget)\nLeft: $10",
    ],
)
def test_costs_are_summed_however_they_are_written(draft):
    assert read_plan(draft).total("cost") == 40
    assert not issues(draft, "for at most $40")
    assert "limit is 39" in issues(draft, "for at most $39")


def test_steps_take_turns_unless_they_run_alongside():
    draft = (
        "1. Bake (time: 1h 10m)\n2. Chop (time: 20 min; alongside: 1)\n3. Serve (time: 5 minutes)\nTotal: 1.25 hours"
    )
    assert not issues(draft, "within 75 minutes")
    assert "95 minutes; the limit is 75" in issues(draft.replace("; alongside: 1", ""), "within 75 minutes")


@pytest.mark.parametrize(
    ("draft", "issue"),
    [
        ("Just wing it.", "no numbered steps"),
        ("1. A ($1)\n3. B ($1)", "numbered 1, 3"),
        ("1. A ($1; after: 2)\n2. B ($1)", "does not come before"),
        ("1. A ($1)\n2. B ($1), after step 7", "does not exist"),
        ("1. A ($1)\n2. B ($1), before step 1", "must come before"),
        ("1. A ($10)\n2. B ($15)\nTotal: $20", "total of 20; its steps come to 25"),
        ("1. A ($10)\n2. B ($15)\nThe total cost is $20.", "total of 20; its steps come to 25"),
        ("1. A (cost: 3 x $10 = $20)", "is wrong"),
        ("1. A ($10)\n2. B", "No whole cost is given for step 2"),
        ("1. A ($10)\n2. B (cost: TBD)", "No whole cost is given for step 2"),
        ("1. A ($10)\n2. B (€10)", "mix"),
        ("1. A (cost: $30 per person)", "No whole cost"),
        ("1. A (€10)", "budget is in $"),
        ("1. A ($10)\n2. Total the bill and pay ($90)", "limit is 50"),
    ],
)
def test_a_fault_in_order_or_sums_is_named(draft, issue):
    assert issue in issues(draft, "under $50")


def test_a_time_of_day_is_no_reference_to_a_step():
    assert not issues("1. Leave after 5 pm\n2. Rest (after: 10 minutes)")
