import sqlite3
from contextlib import closing

import pytest

from redraft import CheckResult, Finding, create_code_graph, create_sql_graph, create_summary_graph
from redraft.memory import Memory
from redraft.memory.privacy import kept_inputs
from redraft.testing import ScriptedModel, verdict

SECRET_TEST = "assert double(73541) == 147082"
WRONG, RIGHT = "def double(x):\n    return x + 1", "def double(x):\n    return 2 * x"
SOURCE = "1. Fees. The tenant pays Zanzibar Holdings before noon on every quarter day.\n\n2. Term. It lasts a year."


def write_code(store, inputs, **options):
    model = ScriptedModel([WRONG, RIGHT])
    create_code_graph(model, critic=None, store=store, **options).invoke({"task": "Write double(x).", **inputs})
    return model.requests[0][-1].text


def test_hidden_tests_are_never_stored_even_if_a_check_quotes_them(store, journal, on_disk):
    def careless(draft, inputs):
        quoted = [Finding("double( 73541 ) is off.")] if draft == WRONG else []
        return CheckResult(quoted, evidence=inputs["hidden_tests"], details={"ran": inputs["hidden_tests"]})

    write_code(store, {"hidden_tests": SECRET_TEST}, checks=[careless], remember=Memory(keep_data=True))
    assert journal.runs()[0]["withheld"] == ["hidden_tests"]
    assert "1 of 1 hidden tests failed" in on_disk()
    assert "73541" not in on_disk()
    assert journal.lessons() == []


def test_a_test_that_was_visible_once_is_not_recalled_where_it_is_hidden(store, journal):
    write_code(store, {"tests": SECRET_TEST})
    assert "73541" in write_code(store, {"tests": "assert double(1) == 2"}, memory=True, record=False)
    assert "73541" not in write_code(store, {"hidden_tests": SECRET_TEST}, memory=True, record=False)


@pytest.mark.parametrize("keep_data", [False, True])
def test_a_source_is_kept_only_on_request(store, journal, on_disk, keep_data):
    critic = ScriptedModel([verdict('It omits "pays Zanzibar Holdings before noon on every quarter day", a duty.')])
    graph = create_summary_graph(
        ScriptedModel(["[1] Rent is due in the morning, four times yearly.\n[2] The lease lasts a year."]),
        critic=critic,
        store=store,
        remember=Memory(keep_data=keep_data),
    )
    assert "Zanzibar" in str(graph.invoke({"source": SOURCE})["reflection"]["findings"])
    assert ("Zanzibar" in on_disk()) == keep_data
    assert keep_data or 'It omits "[withheld]", a duty.' in journal.runs()[0]["weaknesses"][0]


@pytest.mark.parametrize("keep_data", [False, True])
def test_result_rows_are_kept_only_on_request(store, journal, on_disk, tmp_path, keep_data):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("CREATE TABLE people (name TEXT); INSERT INTO people VALUES ('Zanzibar'), ('failed')")
    graph = create_sql_graph(
        ScriptedModel(["SELECT name FROM people"]),
        critic=ScriptedModel([verdict("Zanzibar should not be listed.")]),
        database=tmp_path / "shop.db",
        store=store,
        remember=Memory(keep_data=keep_data),
    )
    graph.invoke({"task": "List the people."})
    assert journal.runs()[0]["report"]["details"]["row_count"] == 2
    assert ("Zanzibar" in on_disk()) == keep_data


@pytest.mark.parametrize("url", ["postgresql://ann:p@ss@host/shop", "postgresql://host/shop?password=pass"])
def test_a_database_password_is_never_kept(url):
    assert kept_inputs({"database": url}, keep_data=True) == {"database": "postgresql://host/shop"}
