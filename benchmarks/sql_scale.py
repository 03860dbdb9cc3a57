"""What the probes cost on a table of 5 million rows, in time and memory.

python benchmarks/sql_scale.py SCRATCH_FOLDER [--engine sqlite|duckdb] [--rows N]
python benchmarks/sql_scale.py POSTGRES_URL --engine postgres    (creates two tables there)
"""

import argparse
import multiprocessing
import resource
import sqlite3
import time
from pathlib import Path

from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.database import Database

JOIN = "FROM lines l JOIN orders o ON o.id = l.order_id"
QUESTION = "What is there for each?"
"""Some probes run only for a question like this one."""
QUERIES = {
    "planted fan-out": f"SELECT region, SUM(o.shipping) {JOIN} GROUP BY region",
    "planted fan-out in a CTE": f"WITH j AS (SELECT o.shipping {JOIN}) SELECT SUM(shipping) FROM j",
    "sound join": f"SELECT region, SUM(l.amount) {JOIN} GROUP BY region",
    "sound join, top 3": f"SELECT region, SUM(l.amount) {JOIN} WHERE state = 'sent' GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
    "a count for each": f"SELECT o.id, COUNT(*) {JOIN} GROUP BY o.id ORDER BY 2 LIMIT 1",
    "sound, from the one side": f"SELECT SUM(o.shipping) {JOIN} WHERE l.amount < 1",
    "ungrouped column": "SELECT amount, COUNT(*) FROM lines GROUP BY state",
    "literal in the wrong case": "SELECT COUNT(*) FROM lines WHERE state = 'Sent'",
    "literal that is nowhere": "SELECT COUNT(*) FROM lines WHERE state = 'lost'",
    "every row": "SELECT * FROM lines",
}


def build(engine, target, rows):
    """No key is declared, so the probes must find them in the data."""
    if engine == "sqlite":
        connection = sqlite3.connect(target)
        numbers = "(WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT i FROM n) n"
    else:
        import duckdb
        import psycopg

        connection = duckdb.connect(target) if engine == "duckdb" else psycopg.connect(target)
        numbers = "generate_series(0, CAST({} AS BIGINT)) n(i)"
    orders = rows // 5
    connection.execute(
        "CREATE TABLE IF NOT EXISTS orders AS SELECT i AS id, 1 + i % 9 AS shipping, 'r' || (i % 20) AS region "
        f"FROM {numbers.format(orders - 1)}"
    )
    connection.execute(
        f"CREATE TABLE IF NOT EXISTS lines AS SELECT i / 5 AS order_id, i % 97 AS amount, "
        f"CASE WHEN i % 3 = 0 THEN 'held' ELSE 'sent' END AS state FROM {numbers.format(rows - 1)}".replace(
            "/", "//" if engine == "duckdb" else "/"
        )
    )
    connection.execute("CREATE INDEX IF NOT EXISTS orders_id ON orders (id)")
    connection.execute("ANALYZE")
    connection.commit()
    connection.close()


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(options):
    target = options.place
    if options.engine != "postgres":
        target = str(Path(options.place) / f"scale_{options.rows}.{options.engine}")
    builder = multiprocessing.Process(target=build, args=(options.engine, target, options.rows))
    builder.start()  # In a process of its own, to keep its memory out of the figures.
    builder.join()
    database = Database(target, timeout=options.timeout)
    database.snapshot()
    print(f"Peak memory before the queries: {peak_megabytes():.0f} MB")
    # Processor time, which other work on the machine does not disturb. A server's is out of sight.
    clock = time.perf_counter if options.engine == "postgres" else time.process_time
    for name, sql in QUERIES.items():
        started = clock()
        ran = run_query(database, sql)
        middle = clock()
        findings = probe_query(database, sql, QUESTION).findings if ran.passed else ran.findings
        query, probes = middle - started, clock() - middle
        found = ", ".join(f"{finding.kind} ({finding.severity})" for finding in findings) or "nothing"
        print(f"{name}: query {query:.2f} s, probes {probes:.2f} s ({probes / query:.2f}x), found {found}")
    print(f"Peak memory after: {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("place")
    parser.add_argument("--engine", choices=["sqlite", "duckdb", "postgres"], default="sqlite")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--timeout", type=float, default=120)
    main(parser.parse_args())
