"""Probes: small extra queries that prove a query wrong, though it runs."""

from collections.abc import Callable, Iterator

from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql.engines.base import QueryError, QueryTimeout
from redraft.graphs.sql.probes import (
    answer,
    fan_out,
    files,
    filters,
    grain,
    joins,
    literals,
    nulls,
    operations,
    periods,
    pitfalls,
    question,
    quotes,
    repeats,
    subtotals,
    text_order,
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
    "subqueries of several values": grain.one_of_many,
    "totals among the rows": files.total_rows,
    "text sorted as numbers or dates": text_order.sorted_as_text,
    "text added up": text_order.added_as_text,
    "repeated rows": repeats.repeated_rows,
    "counts over a LEFT JOIN": repeats.counts_unmatched_rows,
    "groups with nothing to count": repeats.omits_empty_groups,
    "NULLs that a filter drops": filters.drops_nulls,
    "exclusions": filters.excludes_only_rows,
    "conflicting filters": filters.conflicting_filters,
    "the period that the data covers": periods.outside_the_data,
    "LEFT JOIN undone by WHERE": pitfalls.left_join_undone,
    "integer division": pitfalls.integer_division,
    "ties at the limit": pitfalls.arbitrary_limit,
}
_READINGS: tuple[Callable[[Prober], Iterator[Finding]], ...] = (
    answer.constant_result,
    answer.id_for_a_name,
    files.how_it_was_read,
    periods.other_year,
    periods.reads_the_clock,
    question.unused_columns,
    question.unused_values,
    operations.unused_operations,
    operations.unused_numbers,
)
"""These read the query and the question, and run nothing."""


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
    findings += [finding for read in _READINGS for finding in read(prober)]
    return list(dict.fromkeys(findings))
