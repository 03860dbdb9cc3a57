"""Checks that run a query on a read-only database, and then probe it."""

from redraft.checks.sql.checks import WAIVABLE, probe_query, run_query
from redraft.checks.sql.database import Database

__all__ = ["WAIVABLE", "Database", "probe_query", "run_query"]
