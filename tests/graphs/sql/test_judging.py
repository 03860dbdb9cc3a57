"""What the roles are shown, and what the critic and second opinions can do."""

import sqlite3
from contextlib import closing

import pytest
from langchain_core.messages import AIMessage

from redraft.errors import InputError
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.profile_text import describe, describe_briefly
from redraft.graphs.sql.recipe import create_sql_graph
from redraft.graphs.sql.tool import query_tool
from redraft.testing import ScriptedModel, verdict

COUNT = "SELECT COUNT(*) FROM orders"


def run(database, reply, task="How many orders?", **options):
    producer = reply if isinstance(reply, ScriptedModel) else ScriptedModel([reply])
    return create_sql_graph(producer, database=database, **{"critic": None, **options}).invoke({"task": task})


def read_by(model):
    return "\n".join(message.text for request in model.requests for message in request)


def profile_of(database):
    return database.snapshot().profile.read(database.snapshot().catalog.tables)


def test_both_roles_get_the_date_and_what_the_columns_hold(sqlite_path):
    producer, critic = ScriptedModel([COUNT]), ScriptedModel([verdict()])
    run(sqlite_path, producer, critic=critic, today="2024-05-01")
    expected = [
        "Today is 2024-05-01.",
        "orders.status: 'open', 'paid'",
        "orders.placed: from 2024-03-01 09:30:00 to 2024-04-06 12:00:00",
        "customers.referrer: 50% NULL",
        "products.shelf: numbers stored as text",
    ]
    assert [text for text in expected for model in (producer, critic) if text not in read_by(model)] == []
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        run(sqlite_path, COUNT, today="1/5/2024")


def test_without_row_values_the_profile_holds_none(sqlite_shop):
    assert describe(profile_of(sqlite_shop), "", row_values=False).splitlines() == [
        "customers.referrer: 50% NULL",
        "products.shelf: numbers stored as text",
        "refunds.sale: 25% NULL",
    ]


def test_an_enum_shows_labels_that_no_row_has(postgres):
    postgres.execute("CREATE SCHEMA e; CREATE TYPE e.mood AS ENUM ('sad', 'ok'); CREATE TABLE e.days (mood e.mood)")
    assert "e.days.mood: 'sad', 'ok'" in describe(profile_of(Database(postgres.url("postgres"))), "", row_values=True)


def test_a_large_table_is_sampled_but_its_dates_are_exact(make_sqlite):
    path = make_sqlite("""
        CREATE TABLE visits AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 3652)
          SELECT date('2010-01-01', i || ' days') AS day, iif(i % 2, 'F', 'M') AS sex,
            'Ville' || (i % 2) AS city FROM n""")
    columns = profile_of(Database(path))
    assert describe(columns, "", row_values=True).splitlines()[:2] == [
        "visits.day: from 2010-01-01 to 2020-01-01",
        "visits.sex: 'F', 'M' and perhaps others",
    ]
    assert describe_briefly(columns) == "visits.sex: 'F', 'M'"


def test_an_assumption_reaches_the_critic_and_the_reader(sqlite_path):
    draft, critic = f"-- Assumes: open orders\n-- count too.\n{COUNT}", ScriptedModel([verdict()])
    result = run(sqlite_path, draft, critic=critic)
    assert result["reflection"]["status"] == "verified"
    assert result["reflection"]["caveats"] == ["The query assumes: open orders count too."]
    assert "The query assumes: open orders" in read_by(critic)


@pytest.mark.parametrize(
    "reply",
    [
        "```sql\n-- Unanswerable: the data has no costs.\n```",
        "Profit cannot be derived from `orders`, since the data has no costs.",
        "```sql\n-- Unanswerable: the data has no costs.\n```\nRevenue:\n```sql\nSELECT SUM(shipping) FROM orders\n```",
    ],
)
def test_a_question_that_the_data_cannot_answer_ends_with_the_reason(sqlite_path, reply):
    report = run(sqlite_path, reply, "Profit?", critic=ScriptedModel([verdict()]))["reflection"]
    assert (report["status"], report["stop_reason"], report["output"]) == ("unverified", "unanswerable", "")
    assert "the data has no costs" in report["caveats"][0]


@pytest.mark.parametrize("reply", ["selct count(*) from orders", "select name, from customers where", "DROP TABLE x y"])
def test_broken_sql_is_not_taken_for_a_refusal(sqlite_path, reply):
    assert run(sqlite_path, ScriptedModel([reply, COUNT]))["reflection"]["status"] == "verified"


@pytest.mark.parametrize("fault", ["locked", "gone"])
def test_a_database_that_goes_away_ends_the_run_at_once(make_sqlite, monkeypatch, fault):
    monkeypatch.setattr("redraft.graphs.sql.engines.sqlite.LOCK_WAIT_SECONDS", 0.01)
    path = make_sqlite()
    with closing(sqlite3.connect(path, check_same_thread=False)) as writer:

        def reply(request):
            writer.execute("BEGIN EXCLUSIVE") if fault == "locked" else path.unlink()
            return COUNT

        report = run(path, reply)["reflection"]
    assert (report["stop_reason"], report["usage"]["calls"], report["output"]) == ("error", 1, COUNT)
    assert fault in report["error"]


def test_the_critic_can_query_the_data(sqlite_path):
    call = {"name": "run_sql", "args": {"sql": "SELECT name FROM customers WHERE id = 3"}, "id": "1"}
    critic = ScriptedModel([AIMessage("", tool_calls=[call]), verdict()])
    assert run(sqlite_path, COUNT, critic=critic)["reflection"]["status"] == "verified"
    assert '["Cy"]' in critic.requests[1][-1].text


def test_the_tool_has_the_drafts_limits(sqlite_path):
    def ask(sql, **limits):
        return query_tool(lambda: Database(sqlite_path, **limits)).invoke({"sql": sql})

    assert "not a read-only SELECT" in ask("DELETE FROM orders")
    assert ask("SELECT name FROM customers", row_values=False, max_rows=2) == "Rows: more than 2\nColumns: name"
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n"
    assert "stopped after 0.05 s" in ask(endless, timeout=0.05)


def test_a_second_opinion_confirms_a_query_or_shows_how_it_differs(sqlite_path):
    def against(opinion):
        return run(sqlite_path, COUNT, second_opinion=ScriptedModel([opinion]), max_iterations=1)["reflection"]

    assert against("SELECT MAX(placed), COUNT(id) FROM orders")["status"] == "verified"
    assert against("SELECT nothing FROM orders")["status"] == "unverified"
    report = against(f"{COUNT} WHERE status = 'paid'")
    assert report["status"] == "unverified"
    assert "Only the draft has [4]. Only the other has [3]." in report["findings"][0]["issue"]
