import pytest

from redraft.graphs.sql.checks import run_query
from redraft.graphs.sql.rejoin import rejoined


def guesses(database, sql):
    return list(rejoined(database.query(sql)))


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT SUM(shipping) FROM orders WHERE country = 'France'", 17),
        ("SELECT SUM(quantity) FROM lines WHERE name = 'Bo'", 5),
        ("SELECT o.name FROM orders o JOIN customers c ON c.id = customer_id WHERE o.id = 4", "Cy"),
        ("SELECT c.name FROM customers c JOIN orders o ON c.id = o.id AND o.shipping = 9", "Cy"),
        ("SELECT SUM(quantity) FROM customers c JOIN lines l ON l.customer_id = c.id WHERE c.id = 3", 1),
        ("SELECT contry FROM customers WHERE customer_id = 3", "New Zealand"),
        ("SELECT country, SUM(shipping) AS total FROM orders GROUP BY country ORDER BY total", "New Zealand"),
        ("SELECT COUNT(*) FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE sku = 'SKU-300')", 1),
    ],
)
def test_joins_and_names_are_rebuilt_from_the_keys(shop, sql, answer):
    assert run_query(shop, guesses(shop, sql)[0]).details["preview"][0][0] == answer


def test_the_second_guess_drops_a_table_that_only_repeats_rows(sqlite_shop):
    sql = "SELECT SUM(shipping) FROM orders JOIN lines ON order_id = id"
    assert guesses(sqlite_shop, sql)[1] == "SELECT SUM(orders.shipping) FROM orders"


def test_a_column_of_the_outer_query_stays_its_own(sqlite_shop):
    sql = "SELECT contry FROM customers WHERE EXISTS (SELECT 1 FROM orders WHERE customer_id = referrer)"
    assert guesses(sqlite_shop, sql)[0].endswith("(SELECT 1 FROM orders WHERE orders.customer_id = referrer)")


@pytest.mark.parametrize("sql", ["SELECT colour FROM orders", "SELECT tax FROM orders"])
def test_there_is_no_guess_at_an_unknown_or_unreachable_column(sqlite_shop, sql):
    assert guesses(sqlite_shop, sql) == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name FROM customers AS c LEFT JOIN orders AS o ON c.id = o.id",
        "SELECT a.name FROM customers AS a JOIN customers AS b ON a.id = b.referrer",
    ],
)
def test_outer_joins_and_self_joins_are_left_alone(sqlite_shop, sql):
    assert set(guesses(sqlite_shop, sql)) == {sql}
