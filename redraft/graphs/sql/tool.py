"""The critic's way to look at the data."""

from collections.abc import Callable

from langchain_core.tools import BaseTool, StructuredTool

from redraft.graphs.sql.checks import run_query
from redraft.graphs.sql.database import Database

_ROWS = 20
_DESCRIPTION = (
    f"Runs one read-only SELECT on the database, and gives its row count, its columns and its first {_ROWS} rows. "
    "Where stored values are withheld, it gives no rows."
)


def query_tool(database: Callable[[], Database]) -> BaseTool:
    """It goes through the check that runs drafts, and so has the same guard, limits and row-value switch."""

    def run_sql(sql: str) -> str:
        result = run_query(database(), sql, rows_shown=_ROWS)
        return result.evidence if result.passed else " ".join(f"{f.issue} {f.fix}" for f in result.findings)

    return StructuredTool.from_function(run_sql, description=_DESCRIPTION)
