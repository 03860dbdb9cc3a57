import pytest

NAMES = "SELECT name FROM customers"
SKUS = "SELECT sku FROM products"


@pytest.mark.parametrize(
    ("question", "lacking", "whole"),
    [
        ("How many customers are there?", NAMES, "SELECT COUNT(*) FROM customers"),
        ("The average quantity?", "SELECT SUM(quantity) FROM lines", "SELECT AVG(quantity) FROM lines"),
        ("Which product costs the most?", SKUS, f"{SKUS} ORDER BY id DESC LIMIT 1"),
        ("Who wasn't referred?", NAMES, f"{NAMES} WHERE referrer IS NULL"),
        (
            "Customers in each place?",
            "SELECT COUNT(*) FROM customers",
            "SELECT COUNT(*) FROM customers GROUP BY country",
        ),
        ("List customers alphabetically.", NAMES, f"{NAMES} ORDER BY name"),
        ("List customers, descending.", f"{NAMES} ORDER BY name", f"{NAMES} ORDER BY name DESC"),
    ],
)
def test_a_step_that_the_question_asks_for_is_missed_only_when_it_is_absent(
    sqlite_shop, kinds, question, lacking, whole
):
    assert kinds(sqlite_shop, lacking, "advisory", question) == {"unused_operation"}
    assert kinds(sqlite_shop, whole, "advisory", question) == set()


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("How many were bought?", "SELECT quantity FROM lines"),
        ("Products that cost at least 20?", f"{SKUS} WHERE list_price > 19"),
        ("Products that cost under 1,000?", f"{SKUS} WHERE list_price < 1000"),
        ("Customers, for the list 'Not the most'?", NAMES),
        ("Customers, I mean.", NAMES),
        ("Products at 15% off?", "SELECT sku, list_price * 0.85 FROM products"),
        ("Who has joined since 2024?", f"{NAMES} WHERE joined >= '2024-01-01'"),
    ],
)
def test_other_ways_to_say_it_raise_no_doubt(sqlite_shop, kinds, question, sql):
    assert kinds(sqlite_shop, sql, "advisory", question) == set()


def test_a_number_that_the_query_ignores_is_advisory(sqlite_shop, kinds):
    assert kinds(sqlite_shop, f"{SKUS} WHERE list_price > 5", "advisory", "Products over 20?") == {"unused_value"}
