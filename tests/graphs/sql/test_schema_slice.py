import sqlite3
from contextlib import closing

import pytest

from redraft.graphs.sql.database import Database
from redraft.graphs.sql.schema_slice import estimate_tokens


def slice_for(database, question):
    snapshot = database.snapshot()
    return snapshot.index.slice(question, snapshot.values.named_in(question))


@pytest.fixture(scope="module")
def large(make_sqlite):
    filler = "".join(f"CREATE TABLE log_{n} (id INTEGER, name TEXT, level_{n} TEXT);" for n in range(300))
    wide = ", ".join(f"reading_{n} REAL" for n in range(900))
    return Database(
        make_sqlite(f"""BEGIN; {filler}
        CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT);
        CREATE TABLE xref (a REFERENCES authors, b REFERENCES books);
        CREATE TABLE geo (code TEXT, label TEXT); INSERT INTO geo VALUES ('ARE', 'Côte d''Ivoire');
        CREATE TABLE sensors ({wide}, humidity REAL); COMMIT""")
    )


def test_a_small_schema_comes_whole_with_its_keys(shop):
    found = slice_for(shop, "Orders from new zealand")
    assert {"customers", "lines", "paid", "settings"} <= {table.name for table in found.tables}
    assert "customer_id integer REFERENCES customers(id)" in found.definitions
    assert found.values == "customers.country = 'New Zealand'"


def test_a_large_schema_gives_the_named_tables_and_those_that_join_them(large):
    found = slice_for(large, "The names of authors and the titles of their books")
    assert {"authors", "books", "xref"} <= {table.name for table in found.tables}
    assert estimate_tokens(found.definitions) < 2000


def test_a_stored_value_brings_in_its_table_but_a_common_word_does_not(large):
    assert slice_for(large, "Who are in côte d'ivoire?").values == "geo.label = 'Côte d''Ivoire'"


def test_a_very_wide_table_keeps_the_columns_that_are_asked_for(large):
    definitions = slice_for(large, "Mean humidity of the sensors").definitions
    assert "humidity real" in definitions
    assert estimate_tokens(definitions) < 2000


def test_the_schema_is_read_again_only_after_a_change(make_sqlite):
    path = make_sqlite()
    database = Database(path)
    assert database.snapshot() is database.snapshot()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE added (x)")
    assert database.snapshot().catalog.table("added")
