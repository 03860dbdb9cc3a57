import pytest

from redraft.errors import InputError
from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError, QueryTimeout

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT {} FROM n"


@pytest.fixture(scope="module")
def maria(mariadb):
    return Database(mariadb.url(), timeout=60)


@pytest.mark.parametrize(
    "sql",
    [
        "SET SESSION TRANSACTION READ WRITE",
        "SET STATEMENT max_statement_time = 0 FOR SELECT 1",
        "/*! SET SESSION TRANSACTION READ WRITE */ SELECT 1",
        "SELECT /*+ MAX_EXECUTION_TIME(0) */ 1",
        "SELECT * FROM refunds INTO OUTFILE '{folder}/out'",
        "SELECT * FROM refunds FOR UPDATE",
    ],
)
def test_a_statement_cannot_lift_the_limits_or_write_a_file(maria, mariadb, sql):
    with maria.engine.session() as run, pytest.raises(QueryError):
        run(sql.format(folder=mariadb.folder), limit=1, timeout=2)
    assert not (mariadb.folder / "out").exists()


def test_the_server_enforces_the_timeout_and_the_row_cap_and_reads_no_file(maria, mariadb):
    with maria.engine.session() as run:
        with pytest.raises(QueryTimeout):
            run(COUNTING.format(10**9, "COUNT(*)"), limit=1, timeout=0.1)
        assert run(COUNTING.format(2000, "COUNT(*)"), limit=1, timeout=20).rows == [(2000,)]
        assert run("-- 100%\nSELECT id FROM orders ORDER BY id DESC;", limit=2, timeout=20).rows == [(4,), (3,)]
        assert run(f"SELECT LOAD_FILE('{mariadb.folder}/init.sql')", limit=1, timeout=20).rows == [(None,)]


def test_an_account_that_can_reach_files_is_refused_and_no_error_holds_a_password(mariadb):
    with pytest.raises(InputError, match="only SELECT"):
        Database(mariadb.url("boss")).snapshot()
    with pytest.raises(InputError, match="Access denied") as raised:
        Database(mariadb.url(password="hunter2")).snapshot()
    assert "hunter2" not in str(raised.value)


def test_the_schema_has_keys_and_enums(maria):
    snapshot = maria.snapshot()
    assert "customer_id int REFERENCES customers(id)" in snapshot.index.slice("", []).definitions
    assert "CREATE TABLE `lines`" in snapshot.index.slice("", []).definitions
    assert snapshot.catalog.table("moods").columns[0].labels == ("glad", "it's fine")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT SUM(shipping) FROM orders o JOIN `lines` ON order_id = o.id", {"fan_out"}),
        ("SELECT SUM(r.amount) FROM refunds r JOIN `lines` l ON l.order_id = r.sale", {"fan_out"}),
        ("SELECT id FROM orders WHERE id NOT IN (SELECT sale FROM refunds)", {"not_in_null"}),
        ("SELECT name, MAX(joined) FROM customers GROUP BY country", {"wrong_grain"}),
        ("SELECT name FROM customers c JOIN products p ON p.sku = c.name", {"unrelated_join"}),
        ("SELECT id FROM customers WHERE country = 'Spain'", {"unmatched_literal"}),
        ("SELECT MAX(shelf) FROM products", {"numbers_as_text"}),
        ("SELECT sku FROM products WHERE shelf > 9 ORDER BY list_price LIMIT 1", set()),
        ("SELECT SUM(shipping) / 7 FROM orders WHERE YEAR(placed) = 2024 AND status = 'PAID'", set()),
    ],
)
def test_the_probes_run(maria, kinds, sql, expected):
    assert run_query(maria, sql).passed
    assert kinds(maria, sql) == expected


def test_a_fix_names_the_missing_table_with_or_without_row_values(mariadb, maria):
    for database in (maria, Database(mariadb.url(), row_values=False)):
        assert "is a column of `customers`" in run_query(database, "SELECT name FROM orders").findings[0].fix
    assert probe_query(maria, "SELECT name FROM customers").passed
