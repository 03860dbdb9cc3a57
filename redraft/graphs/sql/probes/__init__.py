"""Probes: small extra queries that prove a query wrong, though it runs."""

from collections.abc import Callable, Iterator

from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql.engines.base import QueryError, QueryTimeout
from redraft.graphs.sql.probes import (
    fan_out,
    grain,
    joins,
    literals,
    nulls,
    operations,
    pitfalls,
    question,
    quotes,
    subtotals,
)
from redraft.graphs.sql.probes.prober import Prober
from redraft.state.findings import Finding

# Those that can block come first, so that they have the most time.
_PROBES: dict[str, Callable[[Prober, Scope], Iterator[Finding]]] = {
    "quoted names": quotes.quoted_string,
    "comparisons with NULL": nulls.equals_null,
    "missing join conditions": joins.missing_join,
    "joins on unrelated columns": joins.unrelated_join,
    "join fan-out": fan_out.fan_out,
    "overlapping subtotals": subtotals.overlapping_subtotals,
    "filter values": literals.literals,
    "NULL under NOT IN": nulls.not_in_null,
    "ungrouped columns": grain.wrong_grain,
    "groups of one row": grain.groups_of_one,
    "LEFT JOIN undone by WHERE": pitfalls.left_join_undone,
    "numbers sorted as text": pitfalls.numbers_as_text,
    "integer division": pitfalls.integer_division,
    "ties at the limit": pitfalls.arbitrary_limit,
}


def probe(prober: Prober) -> list[Finding]:
    findings: list[Finding] = []
    for subject, run in _PROBES.items():
        for scope in prober.query.scopes:
            try:
                for finding in run(prober, scope):
                    findings.append(finding)  # One by one: what was found before a timeout stands.
            except (QueryError, SqlglotError) as error:
                # The engine's message stays out: it may quote a stored value.
                why = "ran out of time" if isinstance(error, QueryTimeout) else "could not run"
                issue = f"Not checked: {subject}. The probe {why}."
                findings.append(Finding(issue, severity="advisory", kind="not_checked", subject=subject))
    findings += [*question.unused_columns(prober), *question.unused_values(prober)]
    findings += [*operations.unused_operations(prober), *operations.unused_numbers(prober)]
    return list(dict.fromkeys(findings))
