"""The SQL graph on a small made-up bike shop.

Two plausible but wrong queries are judged and mended, then the model answers a question of its own.
The model is REDRAFT_MODEL, or the provider whose key is set, or the embedded one.
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from redraft.graphs.sql import create_sql_graph

SHOP = """
CREATE TABLE orders (id INTEGER PRIMARY KEY, city TEXT, shipping_fee REAL);
CREATE TABLE items (order_id INTEGER REFERENCES orders, product TEXT, price REAL);
INSERT INTO orders VALUES (1, 'Lyon', 12), (2, 'Lyon', 5), (3, 'Ghent', 9), (4, 'Porto', 7);
INSERT INTO items VALUES (1, 'frame', 420), (1, 'saddle', 45), (1, 'bell', 8), (2, 'chain', 25),
  (3, 'wheel', 110), (3, 'tyre', 30), (4, 'saddle', 45);
"""
REQUESTS = [
    {
        "task": "What is the total shipping fee of all orders?",
        "draft": "SELECT SUM(shipping_fee) FROM orders JOIN items ON items.order_id = orders.id",
    },
    {"task": "How many orders went to lyon?", "draft": "SELECT COUNT(*) FROM orders WHERE city = 'lyon'"},
    {"task": "Which product has the highest price?"},
]


def main(producer=None):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bikes.db"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(SHOP)
        graph = create_sql_graph(producer, database=path, critic=None)
        for request in REQUESTS:
            print(f"# {request['task']}\n", flush=True)
            result = graph.invoke(request)
            for number, iteration in enumerate(result["reflection"]["iterations"], 1):
                print(f"Draft {number} ({iteration['origin']}): {' '.join(iteration['draft'].split())}")
                for finding in iteration["findings"]:
                    print(f"  {finding['severity']}: {finding['issue']}")
            print(f"\n{result['reflection']['status'].capitalize()}:\n{result['messages'][-1].text}\n")


if __name__ == "__main__":
    main()
