"""Faults that models really make. Most depend on what the question means, so the critic has the last word."""

import pytest

from redraft.graphs.sql.checks import probe_query
from redraft.graphs.sql.database import Database

BUYERS = "FROM customers c JOIN orders o ON o.customer_id = c.id"
EVERYONE = "FROM customers c LEFT JOIN orders o ON o.customer_id = c.id"
MARCH = "SELECT SUM(shipping) FROM orders WHERE placed >= '{}-03-01' AND placed < '{}-04-01'"


@pytest.fixture(scope="module")
def texts(make_sqlite):
    return Database(
        make_sqlite("""
        CREATE TABLE cars (power TEXT, bid TEXT, price TEXT, sold DATETIME, year TEXT, sex TEXT, state TEXT);
        INSERT INTO cars VALUES ('90', '900', '1,200', '3/15/2024 9:05', '1999', 'F', 'CA'),
          ('160', '1200', '80', '12/1/2024 10:00', '2004', 'M', NULL), ('200', 'TBD', '7', NULL, '2010', 'F', 'NY')""")
    )


def suspected(database, sql, question="", **options):
    findings = probe_query(database, sql, question, **options).findings
    assert not [f for f in findings if f.kind == "not_checked" or (f.severity == "blocking" and not f.suspicion)]
    return {finding.kind for finding in findings if finding.suspicion}


@pytest.mark.parametrize(
    ("kind", "question", "wrong", "right"),
    [
        ("repeated_rows", "Who has ordered?", f"SELECT name {BUYERS}", f"SELECT DISTINCT name {BUYERS}"),
        (
            "repeated_rows",
            "The ids of those who ordered?",
            "SELECT customer_id FROM orders",
            "SELECT DISTINCT customer_id FROM orders",
        ),
        (
            "left_join_count",
            "Orders per customer?",
            f"SELECT name, COUNT(*) {EVERYONE} GROUP BY name",
            f"SELECT name, COUNT(o.id) {EVERYONE} GROUP BY name",
        ),
        (
            "drops_nulls",
            "Who else?",
            "SELECT name FROM customers WHERE referrer NOT IN (2, 3)",
            "SELECT name FROM customers WHERE referrer <> 2 OR referrer IS NULL",
        ),
        (
            "excludes_only_rows",
            "Who never asked for a deletion?",
            "SELECT DISTINCT name FROM customers JOIN tickets ON customer_id = id WHERE action <> 'delete'",
            "SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM tickets WHERE action = 'delete')",
        ),
        (
            "conflicting_filters",
            "",
            "SELECT customer_id FROM orders WHERE shipping < 6 AND shipping > 8",
            "SELECT customer_id FROM orders WHERE shipping < 600 AND shipping > 80",
        ),
        ("other_year", "Shipping in March 2024?", MARCH.format(2023, 2023), MARCH.format(2024, 2024)),
        ("numbers_as_text", "", "SELECT MAX(shelf) FROM products", "SELECT MAX(CAST(shelf AS INTEGER)) FROM products"),
    ],
)
def test_a_likely_fault_is_suspected_in_every_engine(shop, kind, question, wrong, right):
    assert (suspected(shop, wrong, question), suspected(shop, right, question)) == ({kind}, set())


@pytest.mark.parametrize(
    ("kind", "question", "sql"),
    [
        ("repeated_rows", "The different countries?", "SELECT country FROM customers"),
        ("conflicting_filters", "", "SELECT customer_id FROM tickets WHERE action = 'ask' AND action = 'delete'"),
        ("id_for_a_name", "Who ordered most?", "SELECT customer_id, COUNT(*) FROM orders GROUP BY 1"),
        ("unmatched_literal", "", "SELECT COUNT(*) FROM customers WHERE country IN ('NZ', 'France')"),
        ("unmatched_literal", "", "SELECT COUNT(*) FROM customers WHERE country = 1"),
        ("one_of_many", "", "SELECT name FROM customers WHERE id = (SELECT customer_id FROM orders)"),
        ("constant_result", "", "SELECT 42 FROM orders"),
        ("constant_result", "", "SELECT MAX(n) FROM (SELECT 40 + 2 AS n FROM orders WHERE id = 1)"),
        ("other_year", "In 2024?", "SELECT id FROM orders WHERE placed >= '2023-01-01' AND placed < '2024-01-01'"),
        ("other_year", "In 2024?", "SELECT id FROM orders WHERE strftime('%Y', placed) = '2023'"),
    ],
)
def test_other_likely_faults(sqlite_shop, kind, question, sql):
    assert suspected(sqlite_shop, sql, question) == {kind}


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("The customer of each order?", f"SELECT name {BUYERS}"),
        ("The countries of customers?", "SELECT country FROM customers"),
        ("Who has ordered, and when?", f"SELECT name, placed {BUYERS}"),
        ("Who ordered most? Give the id.", "SELECT customer_id, COUNT(*) FROM orders GROUP BY 1"),
        ("How many never ordered?", f"SELECT COUNT(*) {EVERYONE} WHERE o.id IS NULL"),
        ("", "SELECT amount, COUNT(*) FROM refunds LEFT JOIN orders ON sale = id GROUP BY amount"),
        ("Which orders are not paid?", f"SELECT o.id, name {BUYERS} WHERE status <> 'paid'"),
        ("After 2023?", "SELECT id FROM orders WHERE placed >= '2024-01-01'"),
        ("In 2024?", "SELECT id FROM orders WHERE placed >= '2024-01-01' AND placed < '2025-01-01'"),
        ("Is there an open order?", "SELECT 1 FROM orders WHERE status = 'open'"),
        ("", "SELECT 'all', SUM(1) FROM orders"),
        ("", "SELECT COUNT(DISTINCT o.customer_id) * 1.0 / COUNT(DISTINCT c.id) FROM orders o, customers c"),
    ],
)
def test_a_sound_query_is_not_suspected(sqlite_shop, question, sql):
    assert suspected(sqlite_shop, sql, question) == set()


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT MAX(bid) FROM cars", {"numbers_as_text"}),
        ("SELECT year FROM cars WHERE power > 150", {"numbers_as_text"}),
        ("SELECT year FROM cars ORDER BY power DESC LIMIT 1", {"numbers_as_text"}),
        ("SELECT year, RANK() OVER (ORDER BY power) FROM cars", {"numbers_as_text"}),
        ("SELECT SUM(price) FROM cars", {"numbers_as_text"}),
        ("SELECT AVG(bid) FROM cars", {"numbers_as_text"}),
        ("SELECT MAX(sold) FROM cars", {"dates_as_text"}),
        ("SELECT SUM(bid), MAX(CAST(bid AS REAL)), MAX(year), MIN(sex) FROM cars WHERE year > 2000", set()),
    ],
)
def test_text_that_is_taken_for_a_number_or_a_date(texts, sql, expected):
    assert suspected(texts, sql) == expected


def test_a_value_that_is_not_stored_is_answered_with_those_that_are(texts):
    (finding,) = probe_query(texts, "SELECT COUNT(*) FROM cars WHERE sex = 'female'").findings
    assert (finding.suspicion, finding.issue) == (True, "`sex` is never 'female'. It holds only 'F', 'M'.")
    assert probe_query(texts, "SELECT COUNT(*) FROM cars WHERE sex = 'female'", waive=["unmatched_literal"]).passed


def test_a_distinct_sum_is_blocked_with_no_join(sqlite_shop, kinds):
    assert kinds(sqlite_shop, "SELECT SUM(DISTINCT shipping) FROM orders") == {"distinct_values"}
    assert kinds(sqlite_shop, "SELECT SUM(DISTINCT amount) FROM refunds") == set()


def test_one_side_of_an_unjoined_pair_is_still_a_missing_join(sqlite_shop, kinds):
    assert kinds(sqlite_shop, "SELECT MAX(shipping) FROM orders, customers WHERE name = 'Bo'") == {"missing_join"}


def test_a_period_that_the_data_does_not_cover_is_noted(shop):
    def notes(where):
        return [f.issue for f in probe_query(shop, f"SELECT COUNT(*) FROM orders WHERE {where}").findings]

    assert "it runs from 2024-03-01 to 2024-04-06" in notes("placed >= '2026-07-01' AND placed < '2026-10-01'")[0]
    assert "ends on 2024-04-06, before the period" in notes("placed >= '2024-04-01' AND placed < '2024-07-01'")[0]
    assert notes("placed >= '2024-04-01'") == notes("placed >= '2024-03-02' AND placed < '2024-04-01'") == []


def test_the_clock_is_suspected_only_when_another_day_is_today(sqlite_shop):
    sql = "SELECT COUNT(*) FROM orders WHERE placed < date('now')"
    assert (suspected(sqlite_shop, sql, today="2024-04-01"), suspected(sqlite_shop, sql)) == ({"other_today"}, set())


@pytest.mark.parametrize(
    "inner",
    [
        "SELECT MAX(customer_id) FROM orders",
        "SELECT customer_id FROM orders ORDER BY id LIMIT 1",
        "SELECT customer_id FROM orders WHERE customer_id = c.id",
    ],
)
def test_a_subquery_of_one_value_is_not_suspected(sqlite_shop, inner):
    assert not suspected(sqlite_shop, f"SELECT name FROM customers c WHERE id = ({inner})")


def test_a_foreign_key_may_repeat_where_each_of_its_rows_is_asked_for(sqlite_shop):
    assert not suspected(sqlite_shop, "SELECT customer_id FROM orders", "The customer id of each order?")


@pytest.mark.parametrize(
    ("question", "sql", "severity"),
    [
        ("Orders per customer?", f"SELECT name, COUNT(*) {BUYERS} GROUP BY name", "advisory"),
        ("Who has the fewest orders?", f"SELECT name {BUYERS} GROUP BY name ORDER BY COUNT(*) LIMIT 1", "blocking"),
        ("Open ones for each?", f"SELECT name, COUNT(o.id) {EVERYONE} WHERE status = 'open' GROUP BY name", "blocking"),
        ("Who has the most orders?", f"SELECT name {BUYERS} GROUP BY name ORDER BY COUNT(*) DESC LIMIT 1", None),
        ("Each with two orders?", f"SELECT name {BUYERS} GROUP BY name HAVING COUNT(*) > 1", None),
        ("Orders per customer?", f"SELECT name, COUNT(o.id) {EVERYONE} GROUP BY name", None),
        ("Orders per customer?", f"SELECT name, COUNT(*) {BUYERS} WHERE country = 'France' GROUP BY name", None),
    ],
)
def test_groups_with_nothing_to_count_are_noted_or_suspected(shop, question, sql, severity):
    findings = {finding.kind: finding.severity for finding in probe_query(shop, sql, question).findings}
    assert findings.get("empty_groups") == severity
    assert "not_checked" not in findings
