import pytest

from redraft.checks.base import as_result
from redraft.graphs.plan.checks import plan_checks
from redraft.graphs.plan.limits import limits_in
from redraft.graphs.plan.outline import read_plan


def issues(draft, task=""):
    results = [as_result(check.run(draft)) for check in plan_checks(limits_in(task))]
    return " ".join(finding.issue for result in results for finding in result.findings)


@pytest.mark.parametrize(
    ("task", "limits"),
    [
        ("A party for under $1,200.", "cost 1200"),
        ("My budget is 300 euros; finish within 2 hours", "cost 300, time 120"),
        ("on a $2k budget", "cost 2000"),
        ("Budget: $500, with the cake under $50", "cost 500, cost 50?"),
        ("Old budget: $900. New budget: $400", "cost 900, cost 400?"),
        ("The budget was $900, and is now $400", "cost 400?"),
        ("in at most 1 hour 30 minutes", "time 90"),
        ("a 3-day trip, hotels under $100 per night, at least $20 for gifts", ""),
        ("**Budget:** about $150-$200, and no longer than an hour and a half", "cost 200, time 90"),
        ("Don't spend more than $200. We have 90 mins.", "cost 200, time 90?"),
        ("We have $5,000 saved, but keep it below $200", "cost 5000?, cost 200?"),
        ("My budget is 200.", "cost 200"),
        ("A party for $200", "cost 200?"),
        ("Plan budget 2025. Spend no less than $20, under $9 for each guest, up to 2 hours daily", ""),
        ("The train takes 40 minutes and costs $12. We live within 20 minutes' walk", ""),
        ("a hotel within 10 minutes of the station, within 3 days", ""),
    ],
)
def test_limits_are_read_from_the_task_and_marked_where_in_doubt(task, limits):
    assert ", ".join(f"{each['measure']} {each['most']}{'?' * each['doubtful']}" for each in limits_in(task)) == limits


@pytest.mark.parametrize(
    "draft",
    [
        "1. Buy a $99 lookalike (cost: $20)\n2. Cook (cost: 20; after: 1)\n3. Eat (cost: free)",
        "**Step 1:** Buy\n   - Cost: $10-$20\n   1. inner\n### Step 2. Cook\n**Cost:** 20 dollars",
        "1) Bread for $20 and wine for $20\n2) Eat (cost: 0)",
        "## Day 1\n1. Hotel (cost: 20)\n2. Dinner (cost: 5)\n\n## Day 2\n1. Museum (cost: 15)\n\n**Total: $40**",
        "## Day 1\n- Hotel: $20\n- Dinner: $5\n\n## Day 2\n- Museum: $15\n\n**Total: $40**",
        "**Day 1 ($25)**\n- Bus: $20\n- Tea: $5\n- Day 1 total: $25\n\n**Day 2**\n- Zoo: $15\nTotal: $15\nTotal: $40",
        "Day 1: the coast, $25\nDay 2: the hills, $15",
        "### Saturday\nTake the bus ($25).\n### Sunday\nSee the zoo ($15).\n### Money-saving tips\n- A pass is $15.",
        "## Day 1\n- Bus, $25\n- Zoo, $15\n## Budget\n| What | Cost |\n|--|--|\n| Day 1 | $40 |\n| Total | $40 |",
        "| What | Price each | Total |\n|---|---|---|\n| Bus | $5 | $10 |\n| Zoo | $15 | $30 |",
        "1. Buy wine at $12, and bread — $20, 10 minutes\n2. Cook — $20\n3. Eat — free",
        "1. Hostel, 4 nights at $10 per night: $40",
        "1. Hostel at $10 a night for 4 nights",
        "1. Shop — $40\n   - Wine: $15\n   - Bread: $25",
        "- Lunch — $15; dinner — $25",
        "- Lunch: $20, dinner: $20",
        "-\xa0Zoo,\xa02\xa0tickets\xa0at\xa0$20\xa0—\xa0$40",
        "1. Tickets (cost: 2 x $20)",
        "1. Tickets (cost: $10 × 4)",
        "1. Tickets (cost: 2 x 20, time: 5 minutes)",
        "1. Tickets (cost: 2 x $20 = $40)",
        "1. Tickets (cost: $20 + $20)",
        "1. Tickets (cost: $40 ($10 per person))",
        "1. Tickets, $40 (4 x $10)",
        "1. Tickets, $15 + $25 = $40\nTotal: $15 + $25 = $40",
        "1. Tickets (cost: 4 tickets at $10)",
        "1. Tickets (cost: $10 per person, $40 total)",
        "1. Tickets (cost: $40, down from $80)",
        "1. Hall (cost: $10 (plus $30 deposit))",
        "1. Hall: $40 - 45 minutes\n2. Walk (free)",
        "1. Wine $20 & cheese $20\n\nThis brings the total to $40.",
        "1. Wine (cost: $50)\n2. Use a coupon (cost: -$10)\n\nEstimated cost: $40",
        "1. Wine: $15\n2. Bread: $25\n3. Total: $40\n\nTips:\n1. Be early.\n2. Smile.",
        "1. Shop\n   - Wine: $15\n   - Bread: $25\n   - Subtotal: $40\nTotal cost is under $50.",
        "1. Wine: $15\n2. Bus: $25\nTotal for drink: $15\nTotal: $15 + $25 = $40, and $50 - $40 = $10",
        "1. Tickets (cost: $10 each x 2 x 2)",
        "1. Park (cost: free entry, $40 for parking)",
        "1. Hall: $40 - 3 hours\n\nThat keeps to your $50 budget.",
        "1. Tickets (cost: 40) for 2, and 3 more",
        "| # | What | Cost |\n|---|---|---|\n| 1 | Buy | $15 |\n| 2 | Cook | $25 |\n| Total | | $40 |",
        "1. Buy for $15\nSubtotal: $15\n2. Cook for $25\n\n**Total cost:** $40 (under the $50 budget)\nLeft: $0",
    ],
)
def test_costs_are_summed_however_they_are_written(draft):
    assert read_plan(draft).sums("cost") == [40]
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
        ("1. A (cost: $10)\n2. B (cost: $15)\nAltogether this costs $20.", "total of 20"),
        ("1. A (cost: $10)\n2. B (cost: $15)\nTotal budget used: $20", "total of 20"),
        ("Total cost: $20\n1. A (cost: $10)\n2. B (cost: $15)", "total of 20"),
        ("1. A ($10)\nSubtotal: $5\n2. B ($15)\nTotal: $25", "total of 5; its steps come to 10"),
        ("1. A ($10)\nTotal: $10\nRemaining: $30", "30 is left; its steps leave 40"),
        ("1. A (cost: $20 (3 x $10))", "is wrong"),
        ("1. A (cost: $30pp)", "No whole cost"),
        ("1. A (cost: 1.2k)", "cost of 1,200"),
        ("1. Once step 2 is done, A ($1)\n2. B ($1)", "does not come before"),
        ("1. A (cost: 3 x $10 = $20)", "is wrong"),
        ("1. A ($10)\n2. B", "No whole cost is given for step 2"),
        ("1. A ($10)\n2. B (cost: TBD)", "No whole cost is given for step 2"),
        ("1. Hotel, 4 nights at $15 per night (cost: 40)", "come to 60"),
        ("- Hotel, 4 nights at $15 a night — $40", "come to 60"),
        ("## Day 1\n- Bus: $30\n- Zoo: $30\n## Budget\n- Day 1: $45\n\nTotal: $45", "limit is 50"),
        ("## Costs\n- Hotel: $30\n## Day 1\n- Zoo: $25", "limit is 50"),
        ("## Day 1\n- Bus: $9\nSubtotal: $9\n## Day 2\n- Zoo: $5\nSubtotal: $5\n\nTotal: $5", "total of 5"),
        ("1. Hotel: $60 — breakfast is $5 more", "limit is 50"),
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


@pytest.mark.parametrize(
    "time", ["1h30", "an hour and a half", "30 minutes x 3", "45 min prep and 45 min baking", "30 minutes to 1.5 hours"]
)
def test_times_are_summed_however_they_are_written(time):
    draft = f"1. Bake (time: {time})\n2. Serve (time: 0)\n3. Eat (time: half an hour)\n4. Pay (time: 300 seconds)"
    assert read_plan(draft).sums("time") == [125]
    assert not issues(f"{draft}\nTotal: 2 hours, 5 minutes")


def test_a_total_may_be_rounded_only_where_it_says_so():
    assert not issues("1. A ($9.99)\n2. B ($9.99)\nTotal: about $20")
    assert issues("1. A ($9.99)\n2. B ($9.99)\nTotal: $20")
