import json

import pytest

from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.database import Database

FAN_OUT = "SELECT SUM(list_price) FROM products p JOIN lines ON product_id = p.id"


@pytest.mark.parametrize(
    ("sql", "fix"),
    [
        (
            "SELECT name FROM orders",
            "`name` is a column of `customers`, which the query doesn't join. Join on `orders",
        ),
        ("SELECT o.name FROM orders o JOIN customers c ON c.id = customer_id", "Write `c.name`"),
        ("SELECT id FROM orders o JOIN customers c ON c.id = customer_id", "Write `o.id` or `c.id`"),
        ("SELECT contry FROM customers", "Nearest: `country`"),
        ("SELECT name FROM customer", "Nearest: `customers`"),
        ("SELECT x.name FROM customers c", "Write `c.name`"),
        ("SELECT id FROM orders WHERE SUM(shipping) > 1", "HAVING"),
    ],
)
def test_an_error_becomes_a_fix(shop, sql, fix):
    (finding,) = run_query(shop, sql).findings
    assert fix in finding.fix


def test_postgres_names_in_capitals_other_schemas_and_comments(postgres, kinds):
    postgres.execute("""
        CREATE SCHEMA "Hr"; CREATE TABLE "Hr"."Staff" ("Team" text, "Pay" int);
        COMMENT ON COLUMN "Hr"."Staff"."Pay" IS 'in cents';
        INSERT INTO "Hr"."Staff" VALUES ('Ops', 1), ('Ops', 2)""")
    database = Database(postgres.url("postgres"))
    schema = database.snapshot().index.slice("", []).definitions
    assert 'CREATE TABLE "Hr"."Staff" ("Team" text, "Pay" integer /* in cents */);' in schema
    assert '"Pay"' in run_query(database, 'SELECT Pay FROM "Hr"."Staff"').findings[0].fix
    sql = 'SELECT SUM(a."Pay") FROM "Hr"."Staff" a JOIN "Hr"."Staff" b USING ("Team") WHERE a."Team" <> \'ops\''
    assert kinds(database, sql) == {"fan_out", "literal_form"}


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "I cannot answer that.",
        "SELECT 'open",
        "DELETE FROM orders",
        "SELECT 1; SELECT 2",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
        "SELECT * FROM read_csv('other.csv')",
        "SELECT pg_terminate_backend(1)",
        "SELECT * FROM pg_authid",
        "SELECT " + "(" * 3000 + "1" + ")" * 3000,
    ],
    ids=lambda sql: sql[:30],
)
def test_the_parser_refuses_what_is_not_one_reading_query(sqlite_shop, sql):
    assert [finding.kind for finding in run_query(sqlite_shop, sql).findings] == ["not_a_query"]


def test_the_result_is_capped_and_is_plain_json(target):
    result = run_query(Database(target, max_rows=2), "SELECT placed, 1.5 FROM orders ORDER BY id; -- done")
    details = json.loads(json.dumps(result.details))
    assert (details["row_count"], details["capped"]) == (2, True)
    assert details["preview"][0][0] == "2024-03-01 09:30:00"
    assert "Rows: more than 2" in result.evidence


def test_an_empty_result_is_advisory(sqlite_shop):
    result = run_query(sqlite_shop, "SELECT id FROM orders WHERE shipping > 99")
    assert result.passed
    assert [finding.kind for finding in result.findings] == ["empty_result"]


def test_a_waived_kind_passes_and_is_recorded(sqlite_shop):
    assert not probe_query(sqlite_shop, FAN_OUT, waive=["wrong_grain"]).passed
    result = probe_query(sqlite_shop, FAN_OUT, waive=["fan_out"])
    assert result.passed
    assert [waiver["kind"] for waiver in result.details["waived_by_user"]] == ["fan_out"]


def test_without_row_values_nothing_that_a_model_reads_holds_one(target):
    database = Database(target, row_values=False)
    failing = "json_extract('{}', country)" if database.engine.dialect == "sqlite" else "CAST(country AS INTEGER)"
    results = [
        run_query(database, "SELECT * FROM customers"),
        run_query(database, f"SELECT {failing} FROM customers"),
        probe_query(database, "SELECT id FROM customers WHERE country = 'FRANCE'"),
        probe_query(database, "SELECT id FROM customers WHERE country = 'Frans' OR name = 'FRANCE'"),
        probe_query(database, "SELECT id FROM customers WHERE joined > '12/31/2023'", "Who is in FRANCE?"),
    ]
    assert [result.passed for result in results] == [True, False, False, False, False]
    read = str([(result.findings, result.evidence, result.repair) for result in results])
    assert not [value for value in ("France", "Ada", "2023-01-15") if value in read]
    assert "`country`" in run_query(database, "SELECT contry FROM customers").findings[0].fix


def test_stored_passwords_stay_out_of_evidence_and_hints(make_sqlite):
    database = Database(make_sqlite("CREATE TABLE users AS SELECT 'ada' AS login, 'Hunter2' AS password"))
    assert "Hunter2" not in run_query(database, "SELECT * FROM users").evidence
    assert "Hunter2" not in str(probe_query(database, "SELECT 1 FROM users WHERE password = 'hunter2'"))


@pytest.mark.parametrize(
    ("sql", "explanation"),
    [
        (
            "SELECT country, COUNT(DISTINCT o.id) AS n FROM customers c LEFT JOIN orders o ON customer_id = c.id "
            "WHERE referrer IS NOT NULL GROUP BY 1 HAVING n > 0 ORDER BY 2 DESC LIMIT 2",
            "Shows country and the number of different o.id (as n) from customers (c), matched to orders (o) where "
            "customer_id is c.id (keeping rows with no match in it), for rows where referrer is not missing, for "
            "each country, keeping groups where n is above 0, sorted by n (descending), limited to 2.",
        ),
        (
            "SELECT id FROM orders EXCEPT SELECT abs(sale) FROM refunds WHERE amount NOT IN (1, 2)",
            "Shows (id from orders), leaving out (`ABS(sale)` from refunds, "
            "for rows where amount is not among 1 and 2).",
        ),
    ],
)
def test_the_explanation_follows_the_query(sqlite_shop, sql, explanation):
    assert run_query(sqlite_shop, sql).details["explanation"] == explanation
