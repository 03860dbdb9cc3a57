"""The two checks of a query: it runs, and no probe proves it wrong."""

import time
from collections.abc import Collection
from dataclasses import replace

from sqlglot import exp

from redraft.errors import UnavailableError
from redraft.graphs.sql.cells import plain, row_line
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import OutOfReach, QueryError, QueryTimeout, Rows, Run
from redraft.graphs.sql.explanation import explain
from redraft.graphs.sql.fixes import explain_error
from redraft.graphs.sql.probes import probe
from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.query import Query, Refused
from redraft.graphs.sql.remarks import assumptions
from redraft.state.findings import CheckResult, Finding

WAIVABLE = (
    "fan_out",
    "literal_form",
    "not_in_null",
    "equals_null",
    "missing_join",
    "unrelated_join",
    "wrong_grain",
    "quoted_string",
    "no_table",
    "distinct_values",
    "unmatched_literal",
    "numbers_as_text",
    "dates_as_text",
    "repeated_rows",
    "left_join_count",
    "empty_groups",
    "drops_nulls",
    "excludes_only_rows",
    "one_of_many",
    "conflicting_filters",
    "other_year",
    "other_today",
    "id_for_a_name",
    "constant_result",
    "total_row",
    "unconfirmed",
)
_PREVIEW_ROWS = 20
_CRITIC_ROWS = 10


def run_query(database: Database, sql: str, *, rows_shown: int = _CRITIC_ROWS) -> CheckResult:
    try:
        query = database.query(sql)
    except Refused as refusal:
        fix = f"Write one {database.engine.title} SELECT that reads only the given tables."
        return CheckResult([Finding(str(refusal), fix, kind="not_a_query")], share=0)
    with database.engine.session() as run:
        try:
            result = run(sql, limit=database.max_rows, timeout=database.timeout)
        except QueryTimeout:
            issue = f"The query was stopped after {database.timeout:g} s."
            fix = "Check that every join has a condition, and filter or aggregate earlier."
            return CheckResult([Finding(issue, fix, kind="timeout")], share=0.5)
        except QueryError as error:
            if isinstance(error, OutOfReach) and not query.unknown_tables:
                raise UnavailableError(str(error)) from None
            message = str(error) if database.row_values else _without_values(run, query, database.timeout)
            return CheckResult([explain_error(query, message)], share=0.25)
    findings = assumptions(sql)
    if not result.rows or (len(result.rows) == 1 and all(cell is None for cell in result.rows[0])):
        issue = "The result is only NULL." if result.rows else "The query returns no rows."
        findings.append(Finding(issue, "Check the filters and joins.", severity="advisory", kind="empty_result"))
    details = {
        "explanation": explain(query.written, query.dialect),
        "columns": result.columns,
        "preview": [[plain(cell) for cell in row] for row in result.rows[:_PREVIEW_ROWS]],
        "row_count": len(result.rows),
        "capped": result.capped,
        "row_values": database.row_values,
    }
    return CheckResult(findings, evidence=_evidence(query, result, rows_shown * database.row_values), details=details)


def probe_query(
    database: Database, sql: str, question: str = "", *, waive: Collection[str] = (), today: str | None = None
) -> CheckResult:
    """For a query that `run_query` passed."""
    snapshot = database.snapshot()
    query = database.query(sql)
    if not query.resolved:
        issue = "The query's names could not be traced to their tables, so nothing could be probed."
        return CheckResult([Finding(issue, "Write it more plainly, with one alias a table.", kind="not_checked")])
    with database.engine.session() as run:
        deadline = time.monotonic() + database.timeout
        prober = Prober(query, snapshot.values, snapshot.profile, question, today, database.row_values, run, deadline)
        findings = probe(prober)
    waived = [f for f in findings if f.kind in waive and f.severity == "blocking"]
    findings = [
        replace(f, severity="advisory", suspicion=False, issue=f"Waived: {f.issue}") if f in waived else f
        for f in findings
    ]
    blockers = sum(finding.severity == "blocking" for finding in findings)
    return CheckResult(
        findings,
        share=1 / (1 + blockers),
        details={"waived_by_user": [{"kind": f.kind, "issue": f.issue} for f in waived]} if waived else {},
        repair=None if "literal_form" in waive else _repair(sql, prober.replacements),
    )


def _repair(sql: str, replacements: list[tuple[exp.Expr, str]]) -> str | None:
    """The draft, letter for letter, but for the literals."""
    spans = {(n.meta["start"], n.meta["end"] + 1): value for n, value in replacements if "start" in n.meta}
    for (start, end), value in sorted(spans.items(), reverse=True):
        sql = sql[:start] + exp.Literal.string(value).sql() + sql[end:]
    return sql if spans else None


def _without_values(run: Run, query: Query, timeout: float) -> str:
    """An error can quote a stored value. One that planning alone brings about cannot."""
    try:
        run(query.engine.planning(query.sql, query.written), limit=1, timeout=timeout)
    except QueryError as error:
        return str(error)
    return "it met a stored value that it cannot convert or calculate with (the message is withheld)"


def _evidence(query: Query, result: Rows, rows_shown: int) -> str:
    secret = query.secret_columns(result.columns)
    lines = [f"Rows: {'more than ' * result.capped}{len(result.rows)}", f"Columns: {', '.join(result.columns)}"]
    lines += [f"The first {rows_shown}:"] * (0 < rows_shown < len(result.rows))
    return "\n".join([*lines, *(row_line(row, secret) for row in result.rows[:rows_shown])])
