"""What was in doubt when a table was read from a CSV file or a workbook."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.engines.tidy_csv import listed
from redraft.graphs.sql.probes.prober import Prober, doubt
from redraft.state.findings import Finding


def total_rows(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """A query may read the totals, or the other rows, but not both."""
    for alias in scope.selected_sources:
        table = prober.query.table(scope, alias)
        if not table or not table.maybe_totals:
            continue
        rows = clauses.ungrouped(scope.expression, "1")
        if table.row_id:
            is_total = exp.column(table.row_id[0], alias, quoted=True).isin(*table.maybe_totals)
            if not all(prober.witness(scope, rows.where(test)) for test in (is_total, is_total.not_())):
                continue
        issue = (
            f"The query reads what looks like a total of other rows of `{table}` "
            f"({listed('line', list(table.maybe_totals.values()))} of the file), along with those rows."
        )
        yield doubt("total_row", issue, "If it is a total, leave it out with WHERE.", "", str(table))


def how_it_was_read(prober: Prober) -> Iterator[Finding]:
    query = prober.query
    used = {str(field) for column in query.tree.find_all(exp.Column) if (field := query.field(column))}
    for table in query.tables:
        for column, caveat in table.caveats.items():
            name = f"{table}.{column}" if column else str(table)
            if caveat and (not column or name in used):
                yield Finding(f"`{name}`: {caveat}", severity="advisory", kind="file_reading", subject=name)
