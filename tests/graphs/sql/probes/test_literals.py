import pytest

from redraft.graphs.sql.checks import probe_query
from redraft.graphs.sql.database import Database


@pytest.mark.parametrize(
    ("condition", "mended"),
    [
        ("country = 'france'", "country = 'France'"),
        ("'NewZealand' <> country", "'New Zealand' <> country"),
        ("country IN ('France', 'österreich')", "country IN ('France', 'Österreich ')"),
        ("UPPER(name) = 'Ada'", "UPPER(name) = 'ADA'"),
        ("CASE name WHEN 'bo' THEN 1 END = 1", "CASE name WHEN 'Bo' THEN 1 END = 1"),
        ("joined = '01/15/2023'", "joined = '2023-01-15'"),
        ("joined = '20 June 2023'", "joined = '2023-06-20'"),
    ],
)
def test_a_value_in_another_form_is_blocked_and_repaired(shop, condition, mended):
    start = "select count(*) /* é */ from (select * from customers) c where "
    result = probe_query(shop, start + condition)
    assert [finding.kind for finding in result.findings if finding.severity == "blocking"] == ["literal_form"]
    assert result.repair == start + mended


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id FROM customers WHERE joined = '04/03/2024'",
        "SELECT id FROM customers WHERE joined >= '12/31/2023'",
        "SELECT id FROM orders WHERE placed = '2024-03-01'",
    ],
)
def test_a_date_that_needs_a_choice_is_blocked_but_not_repaired(shop, sql):
    result = probe_query(shop, sql)
    assert (result.passed, result.repair) == (False, None)


def test_a_near_spelling_is_advisory_and_never_changed(shop):
    result = probe_query(shop, "SELECT id FROM products WHERE sku = 'SKU-124'")
    assert (result.passed, result.repair) == (True, None)
    assert "Nearest: 'SKU-123'" in result.findings[0].issue


def test_a_value_of_another_column_is_pointed_out(shop):
    (finding,) = probe_query(shop, "SELECT id FROM customers WHERE name = 'France'").findings
    assert "`customers.country` holds 'France'" in finding.issue


@pytest.mark.parametrize(
    "condition",
    [
        "country IN ('France', 'FRANCE')",
        "LOWER(country) = 'france'",
        "country = 'France' AND name = 'Cy'",
        "joined BETWEEN '2023-01-15' AND '2023-12-31'",
        "name LIKE 'A%'",
    ],
)
def test_a_sound_filter_has_no_finding(shop, condition):
    assert probe_query(shop, f"SELECT id FROM customers WHERE {condition}").findings == []


def test_like_is_blocked_where_case_matters(shop, kinds):
    expected = set() if shop.engine.dialect == "sqlite" else {"literal_form"}
    assert kinds(shop, "SELECT id FROM customers WHERE country LIKE '%zeal%'") == expected


def test_sqlite_never_equates_a_year_as_text_with_a_number(sqlite_shop):
    sql = "SELECT COUNT(*) FROM orders WHERE strftime('%Y', placed) = {}"
    assert probe_query(sqlite_shop, sql.format("2024")).repair == sql.format("'2024'")


def test_a_double_quoted_value_is_repaired_in_sqlite(sqlite_shop):
    sql = "SELECT id FROM customers WHERE name = {}"
    assert probe_query(sqlite_shop, sql.format('"ada"')).repair == sql.format("'Ada'")


def test_a_form_beyond_the_sample_is_found_and_a_second_form_advises(make_sqlite, kinds):
    database = Database(
        make_sqlite("""
        CREATE TABLE visits AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 21000)
          SELECT iif(i % 2, 'Lyon', 'LYON') AS city FROM n;
        INSERT INTO visits VALUES ('São Paulo')""")
    )
    assert kinds(database, "SELECT COUNT(*) FROM visits WHERE city = 'SÃO PAULO'") == {"literal_form"}
    assert kinds(database, "SELECT COUNT(*) FROM visits WHERE city = 'Lyon'", "advisory") == {"literal_form"}


def test_a_date_with_two_readings_is_never_swapped_for_another_day(make_sqlite):
    database = Database(make_sqlite("CREATE TABLE visits AS SELECT '02/01/2024' AS day"))
    assert probe_query(database, "SELECT 1 FROM visits WHERE day = '01/02/2024'").passed
    in_another_form = probe_query(database, "SELECT 1 FROM visits WHERE day = '2024-02-01'")
    assert (in_another_form.passed, in_another_form.repair) == (False, None)
