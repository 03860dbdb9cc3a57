"""What a query needs when drafts are independent samples, and the producer never reads a finding.

Code then has to apply the fixes. And given enough samples, one passes by luck, so it counts only once confirmed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.comparison import difference
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError
from redraft.graphs.sql.rejoin import rejoined
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import Iteration, blockers

AGREEMENT = "agreement"
_JOIN_FAULTS = {"sql_error", "missing_join", "unrelated_join", "fan_out"}
_DOUBTS = {"empty_result", "unused_column", "unused_value", "unused_operation", "unmatched_literal", "unrelated_join"}


def with_rejoining(database: Callable[[], Database], check: Callable[[str], CheckResult]) -> Callable[..., CheckResult]:
    """The check, offering a repair of the joins if one runs and is not proven wrong."""

    def run(sql: str) -> CheckResult:
        result, opened = check(sql), database()
        if not any(finding.severity == "blocking" and finding.kind in _JOIN_FAULTS for finding in result.findings):
            return result
        guesses = rejoined(opened.query(sql))
        return replace(result, repair=next((guess for guess in guesses if _is_sound(opened, guess)), result.repair))

    return run


def _is_sound(database: Database, sql: str) -> bool:
    if not run_query(database, sql).passed:
        return False
    probed = probe_query(database, sql)
    return probed.passed or probed.repair is not None


def agreement(database: Database, iterations: Sequence[Iteration]) -> Finding | None:
    *earlier, this = iterations
    source = _source(iterations)
    if source["origin"] in ("given", "edited"):
        return None
    # Samples repeat one misreading, and all sorts of wrong query find nothing, so neither is settled by agreeing.
    if any(finding["kind"] in _DOUBTS for finding in this["findings"]) or this["details"]["preview"] == [[0]]:
        issue = "This query finds nothing or ignores part of the question, so no other draft can confirm it."
        return Finding(issue, "Review it.", kind="unconfirmed")
    advised = any(finding["kind"] != "assumption" for finding in this["findings"])
    if (source is iterations[0] and not advised) or any(_confirms(database, other, this) for other in earlier):
        return None
    issue = "No other draft gave this query's result, so it may have passed by chance."
    return Finding(issue, "Review it, or allow more iterations.", kind="unconfirmed")


def _source(iterations: Sequence[Iteration]) -> Iteration:
    """The last draft, or the one that it is but for the form of a literal."""
    *earlier, last = iterations
    if last["origin"] == "repair" and {f["kind"] for f in blockers(earlier[-1]["findings"])} == {"literal_form"}:
        return _source(earlier)
    return last


def _confirms(database: Database, other: Iteration, this: Iteration) -> bool:
    """Stricter than a second opinion: a weak model's usual faults are a column too many and a missing order."""
    probed = any(check["name"] == AGREEMENT and check["outcome"] != "not_run" for check in other["checks"])
    if not probed or other["details"]["row_count"] != this["details"]["row_count"]:
        return False
    try:
        return not difference(database, this["draft"], other["draft"], in_order=True, same_width=True)
    except QueryError:  # They are too large to compare whole.
        return bool(other["details"]["preview"] == this["details"]["preview"])
