import pytest

from redraft.graphs.sql.checks import probe_query
from redraft.graphs.sql.database import Database

JOIN = "FROM orders o JOIN lines l ON l.order_id = o.id"


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT SUM(o.shipping) {JOIN}",
        f"SELECT status, AVG(shipping) {JOIN} GROUP BY 1",
        f"SELECT COUNT(o.id) {JOIN}",
        f"SELECT SUM(DISTINCT o.shipping) {JOIN}",
        f"SELECT SUM(CASE WHEN l.quantity > 0 THEN o.shipping ELSE 0 END) {JOIN}",
        f"SELECT SUM(o.shipping) OVER (PARTITION BY status) {JOIN}",
        f"SELECT status {JOIN} GROUP BY status HAVING SUM(shipping) > 20",
        f"WITH t AS (SELECT SUM(shipping) AS s {JOIN}) SELECT s FROM t",
        f"WITH t AS (SELECT o.*, quantity {JOIN}), u(s) AS (SELECT shipping * 2 FROM t) SELECT SUM(s) FROM u",
        f"SELECT name, (SELECT SUM(shipping) {JOIN} WHERE o.customer_id = c.id) FROM customers c",
        f"SELECT 1 FROM settings UNION ALL SELECT SUM(shipping) {JOIN}",
        f"WITH t AS (SELECT product_id, SUM(shipping) AS s {JOIN} GROUP BY 1) SELECT SUM(s) FROM t",
        f"SELECT SUM(shipping) FROM (SELECT DISTINCT o.id, shipping, product_id {JOIN}) t",
        "SELECT SUM(shipping) FROM orders, refunds WHERE sale = id",
        "SELECT SUM(shipping) FROM paid LEFT JOIN tickets USING (customer_id)",
        "SELECT SUM(shipping) FROM orders NATURAL JOIN tickets",
        "SELECT SUM(r.amount) FROM refunds r JOIN lines l ON l.order_id = r.sale",
        "SELECT COUNT(*) FROM orders o JOIN tickets t ON t.customer_id = o.customer_id",
        "WITH q AS (SELECT order_id, SUM(quantity) AS n FROM lines GROUP BY 1) "
        "SELECT SUM(n) FROM q JOIN refunds ON sale = order_id",
    ],
)
def test_an_inflated_aggregate_is_blocked(shop, kinds, sql):
    assert kinds(shop, sql) == {"fan_out"}


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT COUNT(DISTINCT o.id), MIN(shipping), MAX(shipping), SUM(quantity), COUNT(*) {JOIN}",
        "SELECT SUM(list_price * quantity) FROM lines JOIN products p ON p.id = product_id",
        f"SELECT product_id, SUM(shipping) {JOIN} GROUP BY product_id",
        f"SELECT SUM(shipping) {JOIN} WHERE product_id = 1",
        f"SELECT SUM(shipping) FILTER (WHERE quantity = 1) {JOIN}",
        f"SELECT SUM(CASE WHEN product_id = 1 THEN shipping ELSE 0 END) {JOIN}",
        f"SELECT SUM(CASE WHEN status = 'paid' THEN quantity END) {JOIN}",
        f"SELECT o.id, COUNT(o.id), AVG(shipping) {JOIN} GROUP BY o.id",
        f"SELECT SUM(shipping) FROM (SELECT DISTINCT o.id, shipping {JOIN}) t",
        f"WITH t AS (SELECT o.*, quantity {JOIN}) SELECT SUM(quantity) FROM t",
        "SELECT SUM(shipping), SUM(n) FROM orders o JOIN "
        "(SELECT order_id, SUM(quantity) AS n FROM lines GROUP BY 1) q ON q.order_id = o.id",
        "SELECT SUM(COALESCE(amount, 1)), COUNT(amount) FROM orders LEFT JOIN refunds ON sale = id",
        f"WITH t AS (SELECT product_id, SUM(shipping) AS s {JOIN} GROUP BY 1) SELECT AVG(s) FROM t",
        f"SELECT SUM(shipping) OVER w {JOIN} WINDOW w AS (PARTITION BY product_id)",
        "WITH t(k) AS (VALUES ('paid'), ('open')) SELECT SUM(shipping) FROM t JOIN orders ON status = k",
        "SELECT SUM(shipping * tax) FROM orders, settings",
        "SELECT SUM(shipping) FROM paid JOIN customers c ON c.id = customer_id",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4) "
        "SELECT SUM(shipping) FROM n JOIN orders ON id = i",
    ],
)
def test_a_sound_aggregate_over_the_same_join_passes(shop, kinds, sql):
    assert kinds(shop, sql) == set()


def test_the_finding_names_the_repeated_table_and_gives_the_numbers(shop):
    (finding,) = probe_query(shop, f"SELECT SUM(o.shipping) {JOIN}").findings
    assert "6 joined rows hold only 4 rows of `orders`, one of them 2 times" in finding.issue
    assert (finding.quote, finding.disputable) == ("SUM(o.shipping)", True)


def test_counting_joined_rows_when_the_question_counts_a_repeated_table_is_advisory(shop, kinds):
    sql = f"SELECT COUNT(*) {JOIN}"
    assert kinds(shop, sql, "advisory", "How many orders have lines?") == {"fan_out"}
    assert kinds(shop, sql, "advisory", "How many lines have orders?") == set()


def test_one_repeat_beyond_the_sample_is_found(make_sqlite, kinds):
    path = make_sqlite("""
        CREATE TABLE sales AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25000)
          SELECT i AS sale_no, 1 AS total FROM n;
        CREATE TABLE parcels AS SELECT sale_no FROM sales;
        INSERT INTO parcels VALUES (25000)""")
    assert kinds(Database(path), "SELECT SUM(total) FROM sales JOIN parcels USING (sale_no)") == {"fan_out"}
