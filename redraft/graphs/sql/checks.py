"""The two checks of a query: it runs, and no probe proves it wrong."""

import json
import math
import time
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlglot import exp

from redraft.graphs.sql.database import Database
from redraft.graphs.sql.engines.base import QueryError, QueryTimeout, Rows, Run
from redraft.graphs.sql.explanation import explain
from redraft.graphs.sql.fixes import explain_error
from redraft.graphs.sql.probes import probe
from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.query import Query, Refused
from redraft.graphs.sql.values import is_secret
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
    "unconfirmed",
)
_PREVIEW_ROWS = 20
_CRITIC_ROWS = 5


def run_query(database: Database, sql: str) -> CheckResult:
    try:
        query = Query(sql, database.engine.dialect, database.snapshot().catalog)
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
            message = str(error) if database.row_values else _without_values(run, query, database.timeout)
            return CheckResult([explain_error(query, message)], share=0.25)
    findings = []
    if not result.rows or (len(result.rows) == 1 and all(cell is None for cell in result.rows[0])):
        issue = "The result is only NULL." if result.rows else "The query returns no rows."
        findings.append(Finding(issue, "Check the filters and joins.", severity="advisory", kind="empty_result"))
    details = {
        "explanation": explain(query.written, query.dialect),
        "columns": result.columns,
        "preview": [[_plain(cell) for cell in row] for row in result.rows[:_PREVIEW_ROWS]],
        "row_count": len(result.rows),
        "capped": result.capped,
        "row_values": database.row_values,
    }
    return CheckResult(findings, evidence=_evidence(result, database.row_values), details=details)


def probe_query(database: Database, sql: str, question: str = "", *, waive: Collection[str] = ()) -> CheckResult:
    """For a query that `run_query` passed."""
    snapshot = database.snapshot()
    query = Query(sql, database.engine.dialect, snapshot.catalog)
    if not query.resolved:
        issue = "The query's names could not be traced to their tables, so nothing could be probed."
        return CheckResult([Finding(issue, "Write it more plainly, with one alias a table.", kind="not_checked")])
    with database.engine.session() as run:
        deadline = time.monotonic() + database.timeout
        prober = Prober(query, snapshot.values, question, database.row_values, run, deadline)
        findings = probe(prober)
    if not query.tables and not query.unknown_tables:
        issue = "The query reads no table, so its answer does not come from the data."
        findings.append(Finding(issue, "Compute the answer from the tables.", kind="no_table", disputable=True))
    waived = [f for f in findings if f.kind in waive and f.severity == "blocking"]
    findings = [replace(f, severity="advisory", issue=f"Waived: {f.issue}") if f in waived else f for f in findings]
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
    planned = exp.select("*").from_(query.written.subquery("_q")).limit(0).sql(query.dialect)
    try:
        run(f"EXPLAIN {query.sql}" if query.dialect == "sqlite" else planned, limit=1, timeout=timeout)
    except QueryError as error:
        return str(error)
    return "it met a stored value that it cannot convert or calculate with (the message is withheld)"


def _evidence(result: Rows, row_values: bool) -> str:
    lines = [
        f"Rows: {'more than ' * result.capped}{len(result.rows)}",
        f"Columns: {', '.join(result.columns)}",
    ]
    for row in result.rows[:_CRITIC_ROWS] if row_values else ():
        cells = ["***" if is_secret(name) else _plain(cell, 80) for name, cell in zip(result.columns, row, strict=True)]
        lines.append(json.dumps(cells, ensure_ascii=False)[:600])
    return "\n".join(lines)


def _plain(cell: Any, longest: int = 200) -> Any:
    """A JSON value. Decimals become text, which loses no digit."""
    if (
        cell is None
        or (isinstance(cell, int) and abs(cell) < 2**63)
        or (isinstance(cell, float) and math.isfinite(cell))
    ):
        return cell
    text = "<binary>" if isinstance(cell, bytes | memoryview) else str(cell)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
