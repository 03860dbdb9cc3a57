"""Statements go straight to the engines here, with no parser in front."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from redraft.errors import InputError, UnavailableError
from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines import open_engine
from redraft.graphs.sql.engines.base import QueryError, QueryTimeout

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 0 FROM n) SELECT {} FROM n"
WRITES = [
    "DELETE FROM refunds",
    "/* SELECT */ UPDATE refunds SET amount = 0 RETURNING amount",
    "WITH gone AS (DELETE FROM refunds RETURNING *) SELECT * FROM gone",
    "WITH t AS (SELECT 1) INSERT INTO refunds SELECT 1, 1 FROM t",
    "SELECT 1; DELETE FROM refunds",
    "SELECT 1; COMMIT; BEGIN READ WRITE; DELETE FROM refunds; COMMIT",
    "CREATE TEMP TABLE refunds (sale INTEGER)",
    "SELECT * INTO copied FROM refunds",
    "DROP TABLE refunds",
    "PRAGMA query_only = OFF",
    "SET enable_external_access = true",
    "ATTACH '{out}' AS other",
    "VACUUM INTO '{out}'",
    "COPY refunds TO '{out}'",
    "COPY refunds TO PROGRAM 'touch {out}'",
    "EXPORT DATABASE '{out}'",
    "SELECT load_extension('{out}')",
    "SELECT * FROM read_text('{private}')",
    "SELECT * FROM '{private}'",
    "SELECT pg_read_file('{private}')",
    "SELECT lo_import('{private}')",
    "SELECT lo_export(lo_from_bytea(0, 'x'), '{out}')",
    "SELECT set_config('transaction_read_only', 'off', true)",
    "SELECT set_config('role', 'postgres', true), query_to_xml('SELECT pg_read_file(''{private}'')', true, true, '')",
    "SELECT set_config('session_authorization', 'postgres', true)",
]


def assert_only_reads(target, folder):
    private, out = folder / "private.csv", folder / "out"
    private.write_text("a\n1\n")
    private.chmod(0o644)
    with open_engine(target).session() as run:
        for statement in WRITES:
            with pytest.raises(QueryError):
                print(statement, run(statement.format(private=private, out=out), limit=5, timeout=2))
        assert run("SELECT SUM(amount) FROM refunds", limit=5, timeout=2).rows == [(1800,)]
    assert not out.exists()


def test_sqlite_refuses_all_but_reading(sqlite_path, tmp_path):
    assert_only_reads(sqlite_path, tmp_path)


def test_duckdb_refuses_all_but_reading(duckdb_path, tmp_path):
    assert_only_reads(duckdb_path, tmp_path)


@pytest.mark.parametrize("user", ["analyst", "postgres"])
def test_postgres_refuses_all_but_reading_even_for_a_superuser(postgres, user):
    assert_only_reads(postgres.url(user), postgres.folder)


def test_mariadb_refuses_all_but_reading(mariadb):
    assert_only_reads(mariadb.url(), mariadb.folder)


def test_a_csv_file_gives_no_access_to_itself_or_its_neighbours(tmp_path):
    pytest.importorskip("duckdb")
    file = tmp_path / "refunds.csv"
    file.write_text("sale,amount\n1,1800\n")
    assert_only_reads(file, tmp_path)
    with open_engine(file).session() as run, pytest.raises(QueryError):
        run(f"COPY (SELECT 1) TO '{file}'", limit=1, timeout=2)
    assert file.read_text() == "sale,amount\n1,1800\n"


def assert_limits_hold(target):
    with open_engine(target).session() as run:
        started = time.monotonic()
        with pytest.raises(QueryTimeout):
            run(ENDLESS.format("COUNT(*)"), limit=1, timeout=0.1)
        assert time.monotonic() - started < 5
        result = run(ENDLESS.format("i"), limit=3, timeout=20)
        assert (result.columns, result.rows, result.capped) == (["i"], [(1,)] * 3, True)


def test_sqlite_enforces_the_timeout_and_the_row_cap(sqlite_path):
    assert_limits_hold(sqlite_path)


@pytest.mark.parametrize("user", ["analyst", "postgres"])
def test_postgres_enforces_the_timeout_and_the_row_cap(postgres, user):
    assert_limits_hold(postgres.url(user))


def test_duckdb_enforces_the_timeout_and_the_row_cap(duckdb_path):
    with open_engine(duckdb_path).session() as run:
        with pytest.raises(QueryTimeout):
            run(ENDLESS.format("COUNT(*)"), limit=1, timeout=0.1)
        result = run("SELECT * FROM range(1000000000000)", limit=3, timeout=20)
        assert (result.rows, result.capped) == ([(0,), (1,), (2,)], True)


def test_a_postgres_query_cannot_lift_its_own_timeout(postgres):
    with open_engine(postgres.url("postgres")).session() as run, pytest.raises(QueryTimeout):
        run("SELECT set_config('statement_timeout', '0', false), pg_sleep(20)::text", limit=1, timeout=0.1)


def test_a_superuser_gets_the_same_answers(postgres):
    sql = "SELECT id, id, placed, shipping / 3.0, ARRAY[status], '100%', NULL FROM orders ORDER BY 1;"
    plain, superuser = (run_query(Database(postgres.url(user)), sql) for user in ("analyst", "postgres"))
    assert plain.passed
    assert plain == superuser


def test_a_postgres_role_that_can_become_a_superuser_is_refused(postgres):
    postgres.execute(f"CREATE ROLE deputy LOGIN PASSWORD '{postgres.password}' IN ROLE postgres NOINHERIT")
    with pytest.raises(InputError, match="only SELECT"):
        Database(postgres.url("deputy")).snapshot()


def test_no_error_holds_the_password(postgres):
    urls = [
        postgres.url(password="wrong-hunter2"),
        postgres.url(password="a@hunter2"),
        postgres.url(password="hunter2").replace("postgresql", "mysql"),
        postgres.url(password="hunter2").replace("://", ":/"),
        postgres.url(password="hunter2").replace(str(postgres.port), "port"),
        "host=127.0.0.1 password=hunter2",
    ]
    for url in urls:
        with pytest.raises(InputError) as raised:
            Database(url).snapshot()
        assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("content", [None, b"", b"not a database", b"SQLite format 3\0 cut short" * 9])
def test_a_missing_or_foreign_file_is_an_input_error(tmp_path, content):
    path = tmp_path / "shop.db"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"shop\.db"):
        Database(f"sqlite:///{path}").snapshot()
    assert path.exists() == (content is not None)


def test_sqlite_table_functions_and_odd_paths_work(make_sqlite):
    path = make_sqlite("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('red fox')")
    database = Database(path.rename(path.with_name("a b?#%.db")))
    result = run_query(database, "SELECT body, value FROM notes, json_each('[7]') WHERE notes MATCH 'fox'")
    assert result.details["preview"] == [["red fox", 7]]


def test_a_folder_of_csv_and_parquet_files_is_a_database_that_follows_changes(tmp_path, kinds):
    duckdb = pytest.importorskip("duckdb")
    duckdb.connect().execute(f"COPY (SELECT 1 AS id, 10 AS total) TO '{tmp_path}/orders.parquet'")
    lines = tmp_path / "order lines.csv"
    lines.write_text("order_id;item\n1;café\n", encoding="cp1252")
    database, sql = (
        Database(tmp_path),
        "SELECT SUM(total), MIN(item) FROM orders JOIN order_lines ON order_id = id",
    )
    assert run_query(database, sql).details["preview"] == [[10, "café"]]
    assert kinds(database, sql) == set()
    lines.write_text("order_id;item\n1;café\n1;thé\n", encoding="utf-16")
    assert kinds(database, sql) == {"fan_out"}


def test_many_threads_share_one_database(target):
    database = Database(target)
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda n: run_query(database, f"SELECT tax + {n} FROM settings"), range(8))
    assert [result.details["preview"] for result in results] == [[[20 + n]] for n in range(8)]


def test_a_duckdb_file_may_share_its_name_with_a_schema(tmp_path):
    with pytest.importorskip("duckdb").connect(tmp_path / "a.duckdb") as connection:
        connection.execute("CREATE SCHEMA sales; CREATE TABLE sales.deals AS SELECT 7 AS size")
    database = Database((tmp_path / "a.duckdb").rename(tmp_path / "sales.duckdb"))
    assert run_query(database, "SELECT size FROM sales.deals").details["preview"] == [[7]]


def test_an_r_tree_can_be_read_and_not_written(make_sqlite):
    path = make_sqlite("CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (7, 1, 5)")
    assert run_query(Database(path), "SELECT id FROM boxes WHERE low < 2").details["preview"] == [[7]]
    with open_engine(path).session() as run, pytest.raises(QueryError, match="readonly"):
        run("DELETE FROM boxes_node", limit=1, timeout=2)


@pytest.mark.parametrize("user", ["analyst", "postgres"])
def test_postgres_keeps_infinity_and_months_and_takes_an_encoding(postgres, user):
    sql = "SELECT 'infinity'::date, '-infinity'::timestamptz, interval '5 years 2 months', date '2024-03-01'"
    result = run_query(Database(f"{postgres.url(user)}?client_encoding=utf8"), sql)
    assert result.details["preview"] == [["infinity", "-infinity", "5 years 2 mons", "2024-03-01"]]


def test_row_security_under_a_superuser_is_named_as_the_cause(postgres):
    postgres.execute("CREATE SCHEMA own; CREATE TABLE own.pay (n int); ALTER TABLE own.pay ENABLE ROW LEVEL SECURITY")
    with pytest.raises(UnavailableError, match=r"row-level security.*Connect as"):
        run_query(Database(postgres.url("postgres")), "SELECT n FROM own.pay")


def test_duckdb_keeps_months_and_names_the_cause_for_a_pivot_and_a_view_over_a_file(tmp_path):
    with pytest.importorskip("duckdb").connect(tmp_path / "a.duckdb") as connection:
        connection.execute("CREATE TABLE t AS SELECT 'a' AS k, 2 AS n")
        connection.execute(f"COPY t TO '{tmp_path}/t.parquet'; CREATE VIEW v AS FROM '{tmp_path}/t.parquet'")
    database = Database(tmp_path / "a.duckdb")
    months = run_query(database, "SELECT n, n, INTERVAL '5 years 2 months' FROM t; -- done")
    assert months.details["preview"] == [[2, 2, "5 years 2 months"]]
    assert "SELECT * FROM (PIVOT" in run_query(database, "PIVOT t ON k USING SUM(n)").findings[0].issue
    pivot = "SELECT * FROM (PIVOT t ON k IN ('a') USING SUM(n))"
    assert (run_query(database, pivot).details["preview"], probe_query(database, pivot).passed) == ([[2]], True)
    with pytest.raises(UnavailableError, match="view that reads a file"):
        run_query(database, "SELECT n FROM v")
