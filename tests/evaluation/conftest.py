import sqlite3
from contextlib import closing

import pytest

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, age INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), total REAL);
CREATE TABLE lines (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders (id), total REAL);
INSERT INTO customers VALUES (1, 'Ada', 30), (2, 'Bo', 30), (3, 'Cy', 45), (4, 'Di', 20);
INSERT INTO orders VALUES (1, 1, 0.1), (2, 1, 0.2), (3, 2, 10), (4, 3, 25);
INSERT INTO lines VALUES (1, 1, 0.1), (2, 2, 0.2), (3, 3, 4), (4, 3, 6), (5, 4, 20), (6, 4, 5);
"""


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SHOP)
    return path
