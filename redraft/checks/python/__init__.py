"""Checks for a draft that is Python: it parses, Ruff finds no real error, and it passes its tests."""

from redraft.checks.python.layers import advisory_tests, code_checks
from redraft.checks.python.syntax import parse_tests

__all__ = ["advisory_tests", "code_checks", "parse_tests"]
