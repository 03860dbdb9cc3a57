import json
import runpy
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from redraft.errors import InputError
from redraft.graphs.sql.recipe import create_sql_graph
from redraft.testing import ScriptedModel, verdict

DEMO = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "sql_demo.py"))
INFLATED = "SELECT SUM(shipping_fee) FROM orders JOIN items ON order_id = id"
RIGHT = "SELECT SUM(shipping_fee) AS total FROM orders"
BROKEN = "SELECT nothing FROM nowhere"
LUCKY = "SELECT MAX(shipping_fee) FROM orders"
EMPTY = "SELECT id FROM orders WHERE id > 99"
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; {DEMO['SHOP']}")
    return tmp_path / "shop.db"


def read_by(model):
    return "\n".join(message.text for request in model.requests for message in request)


def test_a_wrong_number_is_revised_and_ships_with_an_explanation_and_a_preview(shop):
    producer = ScriptedModel([INFLATED, f"```sql\n{RIGHT}\n```\nIt gives:\n```sql\n33\n```"])
    critic = ScriptedModel([verdict()])
    result = create_sql_graph(producer, critic=critic, database=shop).invoke({"task": "Total shipping?"})
    report = result["reflection"]
    assert (report["status"], report["output"], report["details"]["preview"]) == ("verified", RIGHT, [[33.0]])
    assert "repeats rows of `orders`" in producer.requests[1][-1].text
    assert "Shows the total of shipping_fee" in result["messages"][-1].text
    assert "total\n-----\n33\n(1 row)" in result["messages"][-1].text
    assert len(critic.requests) == 1


def test_the_critic_sees_question_schema_sql_rows_and_advisories(shop):
    sql, critic = "SELECT city FROM orders LIMIT 1", ScriptedModel([verdict()])
    create_sql_graph(ScriptedModel([sql]), critic=critic, database=shop).invoke({"task": "Any one?"})
    expected = ["Any one?", "CREATE TABLE items", sql, "Rows: 1", '["Lyon"]', "LIMIT without ORDER BY"]
    assert [text for text in expected if text not in read_by(critic)] == []


def test_a_query_that_stays_wrong_ships_marked_with_its_concerns(shop):
    result = create_sql_graph(ScriptedModel([INFLATED]), critic=None, database=shop).invoke({"task": "Total?"})
    assert "unverified: review before trusting" in result["messages"][-1].text
    assert "is inflated" in result["messages"][-1].text


def test_a_literal_is_repaired_with_no_model_call(shop):
    producer = ScriptedModel(["SELECT COUNT(*) FROM orders WHERE city = 'LYON'"])
    report = create_sql_graph(producer, critic=None, database=shop).invoke({"task": "In lyon?"})["reflection"]
    assert (report["status"], report["details"]["preview"], len(producer.requests)) == ("verified", [[2]], 1)
    assert "orders.city = 'Lyon'" in read_by(producer)


def test_the_candidate_that_uses_what_the_question_names_ranks_first(shop):
    producer = ScriptedModel(["SELECT id FROM orders", "SELECT id, city FROM orders"])
    graph = create_sql_graph(producer, critic=None, database=shop, candidates=2)
    assert graph.invoke({"task": "Each order with its city"})["reflection"]["output"] == "SELECT id, city FROM orders"


def test_the_user_can_waive_a_kind(shop):
    graph = create_sql_graph(ScriptedModel([INFLATED]), critic=None, database=shop)
    report = graph.invoke({"task": "Total?", "waive": ["fan_out"]})["reflection"]
    assert (report["status"], report["details"]["waived_by_user"][0]["kind"]) == ("verified", "fan_out")
    with pytest.raises(InputError, match="sql_error cannot be waived"):
        graph.invoke({"task": "Total?", "waive": ["sql_error"]})


def test_the_critic_can_waive_a_finding_that_the_producer_disputes(shop):
    producer = ScriptedModel([INFLATED, f"```sql\n{INFLATED}\n```<dispute>The fee is charged for each item.</dispute>"])
    graph = create_sql_graph(producer, critic=ScriptedModel([verdict()]), database=shop)
    report = graph.invoke({"task": "Total fee, if each item ships alone?"})["reflection"]
    assert report["status"] == "verified"
    assert [finding["kind"] for finding in report["findings"] if finding["waived"]] == ["fan_out"]


def test_a_follow_up_gets_the_last_question_and_query_and_stays_on_its_database(shop, tmp_path):
    producer = ScriptedModel([RIGHT])
    databases = {"other": tmp_path / "missing.db", "shop": shop}
    graph = create_sql_graph(producer, critic=None, database=databases, checkpointer=InMemorySaver())
    graph.invoke({"task": "Total shipping?", "database": "shop"}, THREAD)
    graph.invoke({"messages": [("user", "now by city")]}, THREAD)
    assert all(text in producer.requests[1][-1].text for text in ("Total shipping?", RIGHT, "now by city"))


def test_conventions_and_the_nearest_examples_reach_the_producer(shop):
    examples = "".join(f"-- Topic{n}\nSELECT {n};\n" for n in range(9)) + f"-- Shipping in all\n{RIGHT};"
    producer = ScriptedModel([RIGHT])
    graph = create_sql_graph(producer, critic=None, database=shop, conventions="Fees are in {EUR}.", examples=examples)
    graph.invoke({"task": "Total shipping?"})
    assert all(text in read_by(producer) for text in ("Fees are in {EUR}.", "-- Shipping in all"))
    assert "Topic8" not in read_by(producer)


def test_one_switch_keeps_row_values_from_both_roles_and_from_the_message(shop):
    producer = ScriptedModel(["SELECT * FROM orders WHERE city = 'GHENT'", "SELECT * FROM orders"])
    critic = ScriptedModel([verdict()])
    graph = create_sql_graph(producer, critic=critic, database=shop, row_values=False)
    result = graph.invoke({"task": "Orders to GHENT"})
    assert result["reflection"]["status"] == "verified"
    assert "Ghent" not in read_by(producer) + read_by(critic) + result["messages"][-1].text
    assert "Ghent" in json.dumps(result["reflection"]["details"])


@pytest.mark.parametrize("asked", [None, "third", "postgresql://me:hunter2@127.0.0.1/x"])
def test_a_run_can_only_name_a_database_that_the_graph_offers(shop, asked):
    producer = ScriptedModel([RIGHT])
    graph = create_sql_graph(producer, critic=None, database={"a": shop, "b": shop})
    with pytest.raises(InputError, match=r"^Name a database that this graph offers: a, b\."):
        graph.invoke({"task": "Total?", "database": asked})
    assert not producer.requests


async def test_runs_go_side_by_side_on_one_graph(shop):
    producer = ScriptedModel([lambda request: f"SELECT id FROM orders WHERE id = {request[-1].text[-1]}"])
    graph = create_sql_graph(producer, critic=None, database=shop)
    results = await graph.abatch([{"task": f"Order {n}"} for n in (1, 2, 3, 4)])
    assert [result["reflection"]["details"]["preview"] for result in results] == [[[1]], [[2]], [[3]], [[4]]]


def test_the_demo_catches_both_planted_faults(capsys):
    DEMO["main"](ScriptedModel([RIGHT, "SELECT product FROM items ORDER BY price DESC LIMIT 1"]))
    printed = capsys.readouterr().out
    assert (printed.count("blocking:"), printed.count("Verified:")) == (2, 3)


@pytest.fixture
def sampled(shop):
    """The graph when each draft is an independent sample."""

    def run(replies, task="Total shipping fee?", draft=None, **options):
        options = {"strategy": "fresh", "max_iterations": 4, **options}
        graph = create_sql_graph(ScriptedModel(replies), critic=None, database=shop, **options)
        return graph.invoke({"task": task, "draft": draft})["reflection"]

    return run


def test_a_clean_first_draft_needs_no_second(sampled):
    report = sampled([RIGHT])
    assert (report["status"], report["usage"]["calls"]) == ("verified", 1)


def test_a_sample_is_verified_once_another_gives_its_result(sampled):
    report = sampled([BROKEN, RIGHT, LUCKY, "SELECT TOTAL(shipping_fee) FROM orders"])
    assert (report["status"], report["best_iteration"], report["details"]["preview"]) == ("verified", 4, [[33.0]])


def test_a_sample_that_nothing_confirms_comes_back_unverified(sampled):
    report = sampled([BROKEN, LUCKY, BROKEN, RIGHT])
    assert (report["status"], report["output"]) == ("unverified", LUCKY)
    assert [finding["kind"] for finding in report["findings"]] == ["unconfirmed"]


def test_a_draft_that_the_probes_blocked_confirms_nothing(sampled):
    blocked = f"{RIGHT} WHERE id > 0 OR city = NULL"
    assert sampled([blocked, RIGHT], max_iterations=2)["status"] == "unverified"


def test_a_first_draft_that_ignores_a_named_column_is_doubted(sampled):
    by_city = "SELECT city, SUM(shipping_fee) FROM orders GROUP BY city"
    report = sampled([RIGHT, by_city, by_city], task="Total shipping fee by city?")
    assert (report["status"], report["output"]) == ("verified", by_city)


def test_empty_results_do_not_confirm_each_other(sampled):
    assert sampled([EMPTY, f"{EMPTY}9"])["status"] == "unverified"


def test_your_own_draft_and_a_mended_literal_need_no_confirming(sampled):
    assert sampled([BROKEN], draft=EMPTY)["status"] == "verified"
    report = sampled(["SELECT COUNT(*) FROM orders WHERE city = 'LYON'"], task="In lyon?")
    assert (report["status"], report["usage"]["calls"]) == ("verified", 1)


def test_rebuilt_joins_cost_no_call_and_must_be_confirmed(sampled):
    report = sampled([INFLATED, RIGHT])
    assert [lap["origin"] for lap in report["iterations"]] == ["first", "repair", "fresh"]
    assert (report["status"], report["usage"]["calls"]) == ("verified", 2)


def test_no_number_of_samples_confirms_a_query_that_ignores_part_of_the_question(sampled):
    report = sampled([RIGHT], task="The average shipping fee?", candidates=4)
    assert (report["status"], report["output"]) == ("unverified", RIGHT)


def test_counts_of_nothing_do_not_confirm_each_other(sampled):
    assert sampled(["SELECT COUNT(*) FROM orders WHERE id < 0"], task="How many orders?")["status"] == "unverified"


def test_a_first_draft_with_an_advisory_needs_another_and_candidates_count(sampled):
    advised = partial(sampled, ["SELECT SUM(id) / 4 FROM orders"], task="A quarter of the ids?", max_iterations=1)
    assert [advised(candidates=count)["status"] for count in (1, 2)] == ["unverified", "verified"]


def test_a_note_about_the_data_needs_no_second_draft(sampled):
    report = sampled(["SELECT city FROM orders ORDER BY id > 0 LIMIT 1"], task="Any city?")
    assert (report["status"], report["usage"]["calls"]) == ("verified", 1)
    assert "tie" in report["caveats"][0]


def test_repeated_rows_are_removed_in_code_and_that_draft_beats_any_number_of_repeats(sampled):
    report = sampled(["SELECT city FROM orders JOIN items ON order_id = id"], task="Which cities have items?")
    assert (report["status"], report["output"].split()[1]) == ("unverified", "DISTINCT")


def test_two_repairs_do_not_confirm_each_other(sampled):
    report = sampled([INFLATED, INFLATED.replace("SUM", "TOTAL")])
    assert [lap["origin"] for lap in report["iterations"]] == ["first", "repair", "fresh", "repair"]
    assert report["status"] == "unverified"


def test_agreement_can_be_waived(sampled):
    assert sampled([BROKEN, LUCKY], waive=["unconfirmed"])["status"] == "verified"
