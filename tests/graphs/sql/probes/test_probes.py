import pytest

from redraft.graphs.sql.checks import probe_query
from redraft.graphs.sql.database import Database

WRONG = {
    "not_in_null": [
        "SELECT id FROM orders WHERE id NOT IN (SELECT sale FROM refunds)",
        "WITH r AS (SELECT sale FROM refunds) SELECT id FROM orders WHERE NOT (id IN (SELECT * FROM r))",
        "SELECT id FROM orders o WHERE id NOT IN (SELECT sale FROM refunds WHERE amount > o.shipping)",
        "SELECT id FROM orders WHERE id NOT IN (SELECT 1 UNION SELECT sale FROM refunds)",
    ],
    "equals_null": [
        "SELECT id FROM customers WHERE referrer = NULL",
        "SELECT id FROM customers WHERE referrer NOT IN (1, NULL)",
        "SELECT CASE referrer WHEN NULL THEN 0 ELSE 1 END FROM customers",
    ],
    "missing_join": [
        "SELECT name, status FROM customers, orders",
        "SELECT status FROM customers c, orders WHERE c.name = 'Ada'",
        "SELECT status FROM customers c JOIN orders o ON o.customer_id = o.customer_id",
        "SELECT sku FROM products, orders o JOIN lines ON order_id = o.id",
    ],
    "unrelated_join": [
        "SELECT name FROM customers c JOIN orders o ON o.id = c.id",
        "SELECT sku FROM products p JOIN lines l ON l.order_id = p.id",
        "SELECT name FROM customers c JOIN products p ON p.sku = c.name",
        "SELECT name FROM customers c JOIN orders o ON o.shipping = c.id",
        "SELECT name FROM customers WHERE id IN (SELECT product_id FROM lines)",
        "SELECT action FROM tickets t JOIN orders o ON o.id = t.customer_id",
    ],
    "no_table": ["SELECT 42"],
}
SOUND = [
    "SELECT id FROM orders WHERE id NOT IN (SELECT sale FROM refunds WHERE sale IS NOT NULL)",
    "SELECT id FROM orders WHERE id IN (SELECT sale FROM refunds)",
    "SELECT CASE WHEN id = 1 THEN NULL END, NULLIF(id, NULL) FROM customers WHERE referrer IS NULL",
    "SELECT name, sku FROM customers CROSS JOIN products",
    "SELECT shipping - t.s FROM orders, (SELECT SUM(shipping) AS s FROM orders) t",
    "SELECT a.sku FROM products a, products b WHERE a.list_price < b.list_price",
    "SELECT a.name FROM customers a JOIN customers b ON a.referrer = b.id",
    "SELECT a.name FROM customers a JOIN customers b ON a.country = b.country AND a.id < b.id",
    "SELECT quantity FROM lines JOIN paid ON paid.id = order_id",
    "SELECT amount FROM refunds JOIN orders ON sale = id",
    "SELECT action FROM tickets WHERE action = 'delete' ORDER BY customer_id LIMIT 5;",
    "SELECT name FROM customers c WHERE EXISTS "
    "(SELECT 1 FROM orders o, tickets t WHERE o.customer_id = c.id AND t.customer_id = c.id LIMIT 1)",
    "SELECT c.id, c.name, COUNT(*) FROM customers c JOIN orders ON customer_id = c.id GROUP BY c.id, c.name",
    "SELECT sku FROM products ORDER BY list_price LIMIT 1",
    "SELECT name FROM customers c LEFT JOIN orders o ON customer_id = c.id WHERE o.id IS NULL OR shipping > 5",
    "SELECT shipping * 1.0 / 2, shipping / 1 FROM orders",
]
DOUBTFUL = {
    "left_join_undone": ["SELECT name FROM customers c LEFT JOIN orders ON customer_id = c.id WHERE shipping > 5"],
    "arbitrary_limit": [
        "SELECT sku FROM products LIMIT 1",
        "SELECT sku, list_price AS price FROM products ORDER BY price DESC LIMIT 1",
        "SELECT order_id FROM lines GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1",
    ],
    "numbers_as_text": ["SELECT sku FROM products ORDER BY shelf"],
    "date_range": ["SELECT id FROM orders WHERE placed BETWEEN '2024-03-01' AND '2024-03-02'"],
}


def cases(table):
    return [(kind, sql) for kind, queries in table.items() for sql in queries]


@pytest.mark.parametrize(("kind", "sql"), cases(WRONG))
def test_a_proven_fault_blocks(shop, kinds, kind, sql):
    assert kinds(shop, sql) == {kind}


@pytest.mark.parametrize("sql", SOUND)
def test_a_sound_query_has_no_finding(shop, sql):
    assert probe_query(shop, sql).findings == []


@pytest.mark.parametrize(("kind", "sql"), cases(DOUBTFUL))
def test_a_doubt_only_advises(shop, sql, kind):
    assert [(f.kind, f.severity) for f in probe_query(shop, sql).findings] == [(kind, "advisory")]


def test_integer_division_advises_where_it_drops_a_remainder(shop, kinds):
    expected = set() if shop.engine.dialect == "duckdb" else {"integer_division"}
    assert kinds(shop, "SELECT SUM(shipping) / COUNT(*) FROM orders", "advisory") == expected


def test_a_missing_join_is_told_the_way_through_a_third_table(shop):
    (finding,) = probe_query(shop, "SELECT sku, status FROM orders, products").findings
    assert "`lines.order_id = orders.id`, then `lines.product_id = products.id`" in finding.fix


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT name, COUNT(*) FROM customers GROUP BY country", {"wrong_grain"}),
        ("SELECT name, COUNT(*) FROM customers", {"wrong_grain"}),
        ("SELECT country, COUNT(*) FROM customers GROUP BY id", {"wrong_grain"}),
        ("SELECT name, COUNT(*) FROM customers c JOIN orders ON customer_id = c.id GROUP BY c.id", set()),
        ("SELECT sku, MIN(list_price), MAX(list_price) FROM products", {"wrong_grain"}),
        ("SELECT customer_id FROM orders GROUP BY 1 HAVING shipping > 5", {"wrong_grain"}),
        ("SELECT referrer, COUNT(*) FROM customers GROUP BY country", {"wrong_grain"}),
        ("SELECT name, MAX(joined) FROM customers GROUP BY country", set()),
        (
            "SELECT country, TOTAL(id), json_group_array(id), group_concat(id) FROM customers GROUP BY name",
            set(),
        ),
        ("SELECT substr(joined, 1, 4) AS year, COUNT(*) FROM customers GROUP BY year ORDER BY year", set()),
        ("SELECT name, MAX(id, 2), SUM(id) OVER () FROM customers", set()),
        ('SELECT "nmae" FROM customers', {"quoted_string"}),
        ('SELECT SUM("price") FROM products', {"quoted_string"}),
        ("SELECT id FROM customers WHERE \"nation\" = 'France'", {"quoted_string"}),
        ('SELECT "name" AS "who" FROM customers WHERE country = "France" ORDER BY "who"', set()),
        ('SELECT name || " " || CASE WHEN id > 1 THEN "new" ELSE "old" END FROM customers', set()),
        ('SELECT strftime("%Y", joined), date("now"), coalesce(name, "none") FROM customers', set()),
    ],
)
def test_what_only_sqlite_lets_through(sqlite_shop, kinds, sql, expected):
    assert kinds(sqlite_shop, sql) == expected


@pytest.mark.parametrize(
    ("question", "sql", "expected"),
    [
        ("Name and country of each customer", "SELECT name FROM customers", {"unused_column"}),
        ("Which orders have lines?", "SELECT id FROM orders", {"unused_column"}),
        ("How many customers are in France?", "SELECT COUNT(*) FROM customers", {"unused_value"}),
        ("Names of customers in france", "SELECT name FROM customers WHERE country = 'France'", set()),
        ("Name and country of each customer", "SELECT * FROM customers", set()),
    ],
)
def test_what_the_question_names_and_the_query_ignores_is_advisory(sqlite_shop, kinds, question, sql, expected):
    assert kinds(sqlite_shop, sql, "advisory", question) == expected


def test_a_probe_that_times_out_says_what_was_not_checked(sqlite_path):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    result = probe_query(Database(sqlite_path, timeout=0.1), f"SELECT id FROM orders WHERE id NOT IN ({endless})")
    assert [(f.severity, f.issue) for f in result.findings] == [
        ("advisory", "Not checked: NULL under NOT IN. The probe ran out of time.")
    ]


def test_a_foreign_key_may_be_joined_to_an_archive_of_its_table(make_sqlite):
    path = make_sqlite("""
        CREATE TABLE orders (id INTEGER PRIMARY KEY);
        CREATE TABLE old_orders (id INTEGER PRIMARY KEY); INSERT INTO old_orders VALUES (1), (2);
        CREATE TABLE lines (order_id REFERENCES orders); INSERT INTO lines VALUES (1), (2)""")
    assert probe_query(Database(path), "SELECT 1 FROM lines JOIN old_orders ON id = order_id").findings == []
