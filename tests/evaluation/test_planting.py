import ast
import json

import pytest

import redraft
from redraft.evaluation.gold import judge
from redraft.evaluation.planting import plant
from redraft.graphs.code import defects as code
from redraft.graphs.compiled import loop_of
from redraft.testing import ScriptedModel

CODE = '''def total(items: Literal[7], n):
    """Zoë's 3 items."""
    é = [x * 12 for x in items[1:] if x > 0 and x != n]  # Kept as it is.
    return sum(é[i] for i in range(len(é)) if i)
'''


def recipe(name, **options):
    return loop_of(getattr(redraft, f"create_{name}_graph")(ScriptedModel(["-"]), **options)).recipe


def test_each_slip_in_code_changes_one_expression_and_parses():
    slips = list(code.defects(CODE))
    assert {kind for kind, _ in slips} == {
        *("off_by_one", "flipped_condition", "dropped_filter", "changed_number", "wrong_operator")
    }
    for _, changed in slips:
        assert ast.dump(ast.parse(changed)) != ast.dump(ast.parse(CODE))
        assert sum(old != new for old, new in zip(CODE.splitlines(), changed.splitlines(), strict=True)) == 1
        assert "Literal[7]" in changed
        assert "# Kept as it is." in changed


def test_a_change_that_the_gold_cannot_tell_from_the_original_is_dropped():
    larger, coder = "def larger(a, b):\n    return a if a > b else b", recipe("code")
    assert "a >= b" in plant(coder, {}, larger, None)["off_by_one"]
    is_right = judge(coder, {}, "assert larger(1, 2) == larger(2, 1) == larger(2, 2) == 2")
    assert list(plant(coder, {}, larger, is_right)) == ["flipped_condition"]


def test_slips_in_sql_run_and_change_the_result(shop):
    good, sql = "SELECT SUM(total) FROM orders WHERE total > 10 OR id = 3", recipe("sql", database=shop)
    planted = plant(sql, {}, good, None)
    # With id 3 counted either way, `total >= 10` gives the same sum.
    assert set(planted) == {"fan_out", "dropped_filter", "changed_number"}
    assert planted["fan_out"].startswith(
        "SELECT SUM(orders.total) FROM orders JOIN lines ON lines.order_id = orders.id"
    )
    assert not any(map(judge(sql, {}, good), planted.values()))
    assert set(plant(sql, {}, "SELECT name FROM customers ORDER BY age LIMIT 1", None)) == {
        *("dropped_clause", "off_by_one")
    }
    assert plant(sql, {}, "SELECT nothing FROM orders", None) == {}


def test_slips_in_json():
    planted = plant(recipe("extract"), {}, '{"paid": true, "sum": 4.1}', None)
    assert json.loads(planted["changed_number"]) == {"paid": True, "sum": 5.1}
    assert json.loads(planted["changed_value"]) == {"paid": False, "sum": 4.1}
    assert len(json.loads(planted["dropped_value"])) == 1


def test_a_summary_loses_a_clause_a_figure_or_its_sense():
    source = "1. Fees. The Customer shall pay $2,000.\n2. Law. French law applies to these terms."
    planted = plant(recipe("summary"), {"source": source}, "[1] The Customer must pay $2,000.\n[2] French law.", None)
    assert planted["changed_number"] == "[1] The Customer must pay $3,000.\n[2] French law."
    assert planted["negation"] == "[1] The Customer must not pay $2,000.\n[2] French law."
    assert planted["dropped_clause"] in ("[1] The Customer must pay $2,000.", "[2] French law.")


@pytest.mark.parametrize("source", [None, "It takes 30 days, or 40 days by sea."])
def test_a_number_is_changed_only_where_a_source_shows_it_wrong(source):
    assert plant(recipe("factcheck"), {"source": source}, "It takes 30 days.", None) == {}


def test_copy_breaks_each_kind_of_listed_rule():
    rules = recipe("marketing", banned=["risk-free"], required=["Terms apply."], max_words=6)
    assert plant(rules, {}, "Save today. Terms apply.", None) == {
        "broken_rule": "Risk-free! Save today. Terms apply.",
        "dropped_clause": "Save today. ",
        "too_long": "Save today. Terms apply. Save today. Terms apply.",
    }


def test_a_solution_gets_a_wrong_answer():
    assert plant(recipe("reason"), {}, "3 + 4 = 7\nAnswer: 7", None) == {"changed_number": "3 + 4 = 7\nAnswer: 8"}
