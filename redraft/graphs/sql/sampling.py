"""What a query needs when drafts are independent samples, and the producer never reads a finding.

Code then has to apply the fixes. And given enough samples, one passes by luck, so it counts only once confirmed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlglot import exp

from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.comparison import difference
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError
from redraft.graphs.sql.query import Query
from redraft.graphs.sql.rejoin import rejoined
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import Iteration, blockers

AGREEMENT = "agreement"
_JOIN_FAULTS = {"sql_error", "missing_join", "unrelated_join", "fan_out", "repeated_rows"}
_DOUBTS = {"empty_result", "unused_column", "unused_value", "unused_operation", "unmatched_literal", "unrelated_join"}
_ABOUT_THE_DATA = {"assumption", "arbitrary_limit", "empty_groups", "outside_data", "file_reading"}
"""Notes that a right query earns too, so that another sample would settle nothing."""


def with_rejoining(database: Callable[[], Database], check: Callable[[str], CheckResult]) -> Callable[..., CheckResult]:
    """The check, offering a repair of the joins or of the rows that they repeat, if one passes."""

    def run(sql: str) -> CheckResult:
        result, opened = check(sql), database()
        if not (faults := {f.kind for f in result.findings if f.severity == "blocking"} & _JOIN_FAULTS):
            return result
        query = opened.query(sql)
        # A join that only repeats rows may be a filter, so it stays.
        guesses = [_distinct(query)] if faults == {"repeated_rows"} else rejoined(query)
        return replace(result, repair=next((guess for guess in guesses if _is_sound(opened, guess)), result.repair))

    return run


def _distinct(query: Query) -> str:
    return query.written.assert_is(exp.Select).distinct().sql(query.dialect, comments=False)


def _is_sound(database: Database, sql: str) -> bool:
    if not run_query(database, sql).passed:
        return False
    probed = probe_query(database, sql)
    return probed.passed or probed.repair is not None


def agreement(database: Database, iterations: Sequence[Iteration]) -> CheckResult:
    """Its shares rank a sound query that stands alone above a suspected one that is repeated."""
    *earlier, this = iterations
    source = _source(iterations)
    if source["origin"] in ("given", "edited"):
        return CheckResult()
    # Samples repeat one misreading, and all sorts of wrong query find nothing, so neither is settled by agreeing.
    if any(finding["kind"] in _DOUBTS for finding in this["findings"]) or this["details"]["preview"] == [[0]]:
        issue = "This query finds nothing or ignores part of the question, so no other draft can confirm it."
        return CheckResult([Finding(issue, "Review it.", kind="unconfirmed")], share=0.6)
    advised = any(finding["kind"] not in _ABOUT_THE_DATA for finding in this["findings"])
    if (source is iterations[0] and not advised) or any(_confirms(database, other, this) for other in earlier):
        return CheckResult()
    issue = "No other draft gave this query's result, so it may have passed by chance."
    return CheckResult([Finding(issue, "Review it, or allow more iterations.", kind="unconfirmed")], share=0.9)


def _source(iterations: Sequence[Iteration]) -> Iteration:
    """The last draft, or the one that it is but for the form of a literal."""
    *earlier, last = iterations
    if last["origin"] == "repair" and {f["kind"] for f in blockers(earlier[-1]["findings"])} == {"literal_form"}:
        return _source(earlier)
    return last


def _confirms(database: Database, other: Iteration, this: Iteration) -> bool:
    """Stricter than a second opinion: a weak model's usual faults are a column too many and a missing order."""
    if other["origin"] == this["origin"] == "repair":  # Code makes the same guess each time.
        return False
    probed = any(check["name"] == AGREEMENT and check["outcome"] != "not_run" for check in other["checks"])
    if not probed or other["details"]["row_count"] != this["details"]["row_count"]:
        return False
    try:
        return not difference(database, this["draft"], other["draft"], in_order=True, same_width=True)
    except QueryError:  # They are too large to compare whole.
        return bool(other["details"]["preview"] == this["details"]["preview"])
