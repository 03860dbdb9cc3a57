"""The peak memory of an export at two sizes, ten times apart. Each runs in a process of its own.

python -m benchmarks.sql_export
"""

import resource
import sqlite3
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from redraft import create_sql_graph
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.export import export_rows
from redraft.testing import ScriptedModel

ROWS = 1_000_000
TABLE = f"""
CREATE TABLE sales AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {ROWS})
SELECT i AS id, 'customer ' || i AS customer, i * 0.25 AS amount FROM n"""


def peak_megabytes(database, rows, path):
    model = ScriptedModel([f"SELECT id, customer, amount FROM sales WHERE id <= {rows}"])
    graph = create_sql_graph(model, database=database, critic=None, max_iterations=1)
    export_rows(
        Database(database), graph.invoke({"task": "List the sales."})["reflection"], path, most_rows=ROWS, timeout=600
    )
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        database = Path(folder, "sales.db")
        with closing(sqlite3.connect(database)) as connection:
            connection.execute(TABLE)
        for kind in ("csv", "xlsx", "parquet"):
            path = Path(folder, f"out.{kind}")
            small, large = (pool.submit(peak_megabytes, database, rows, path).result() for rows in (ROWS // 10, ROWS))
            print(f"{kind}: {small:.0f} MB for a tenth, {large:.0f} MB for {ROWS:,} rows, {large / small:.2f} times")
