import pytest

from redraft import InputError, create_sql_graph
from redraft.evaluation.gold import judge
from redraft.graphs.compiled import loop_of
from redraft.testing import ScriptedModel

BY_AGE = "SELECT name FROM customers ORDER BY age"


@pytest.fixture(scope="module")
def recipe(shop):
    return loop_of(create_sql_graph(ScriptedModel(["-"]), database=shop)).recipe


@pytest.mark.parametrize(
    ("gold", "query", "right"),
    [
        ("SELECT name FROM customers", "select c.name AS who from customers c ORDER BY 1 DESC;", True),
        ("SELECT name, age FROM customers", "SELECT age, name FROM customers", True),
        ("SELECT name FROM customers", "SELECT name, age FROM customers", False),
        ("SELECT id, 5 - id FROM customers", "SELECT id, id FROM customers", False),
        ("SELECT age FROM customers", "SELECT DISTINCT age FROM customers", False),
        ("SELECT age FROM customers WHERE id < 4", "SELECT 30 UNION ALL SELECT 45 UNION ALL SELECT 45", False),
        (BY_AGE, f"{BY_AGE} DESC", False),
        (BY_AGE, "SELECT name FROM customers", False),
        (BY_AGE, f"{BY_AGE}, name DESC", True),
        (BY_AGE, f"{BY_AGE}, name", True),
        (f"{BY_AGE}, name", f"{BY_AGE}, name DESC", False),
        (f"SELECT * FROM ({BY_AGE})", "SELECT name FROM customers", True),
        ("SELECT name, 'order by' FROM customers", "SELECT name, 'order by' FROM customers ORDER BY age", True),
        (
            "SELECT id FROM orders UNION SELECT 9 ORDER BY 1",
            "SELECT id FROM orders UNION SELECT 9 ORDER BY 1 DESC",
            False,
        ),
        ("SELECT 0.3", "SELECT SUM(total) FROM orders WHERE customer_id = 1", True),
        ("SELECT 25", "SELECT MAX(total) FROM orders", True),
        ("SELECT 25", "SELECT '25'", False),
        ("SELECT 12345678.91", "SELECT 12345678.92", False),
        ("SELECT NULL", "SELECT 0", False),
        ('SELECT id FROM customers WHERE name = "Ada" ORDER BY age', "SELECT 1", True),
        ("SELECT id FROM customers WHERE 0", "SELECT nothing FROM customers", False),
        ("SELECT id FROM customers WHERE 0", "DELETE FROM customers", False),
    ],
)
def test_results_are_compared_and_order_counts_only_where_the_gold_fixes_it(recipe, gold, query, right):
    assert judge(recipe, {}, gold)(query) is right


def test_rows_past_the_graphs_own_cap_are_compared(recipe):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500) SELECT {} FROM n"
    assert not judge(recipe, {}, numbers.format("i"))(numbers.format("MIN(i, 1499)"))


@pytest.mark.parametrize("gold", ["SELECT nothing FROM customers", "DROP TABLE customers", "forty", 40, None])
def test_gold_that_gives_no_result_is_refused(recipe, gold):
    with pytest.raises(InputError, match="gold"):
        judge(recipe, {}, gold)
