"""A result whose columns cannot be the answer."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.catalog import Field
from redraft.graphs.sql.probes.prober import Prober, doubt
from redraft.graphs.sql.query import Query, projection
from redraft.graphs.sql.words import words
from redraft.state.findings import Finding

_LABELS = {"name", "title"}
_KEYS = {"id", "code", "key", "identifier"}
_FROM_THE_DATA = "Compute the answer from the tables."


def constant_result(prober: Prober) -> Iterator[Finding]:
    query = prober.query
    if not query.tables and not query.unknown_tables:
        issue = "The query reads no table, so its answer does not come from the data."
        yield Finding(issue, _FROM_THE_DATA, kind="no_table", disputable=True)
    elif not query.accidental_strings and all(_is_constant(query, select) for select in _branches(query.tree)):
        issue = "The query shows only values that are written in it, so its answer does not come from the data."
        yield doubt("constant_result", issue, _FROM_THE_DATA, "", "result")


def _branches(query: exp.Expr) -> list[exp.Expr]:
    query = query.unnest()
    return [*_branches(query.this), *_branches(query.expression)] if isinstance(query, exp.SetOperation) else [query]


def _is_constant(query: Query, select: exp.Expr) -> bool:
    outputs = [output.unalias() for output in select.expressions]
    # `SELECT 1 ... WHERE` asks whether such a row exists.
    is_test = clauses.conditions(select) or select.args.get("having")
    if is_test and [output.sql().lower() for output in outputs] in (["1"], ["true"], ["'yes'"]):
        return False
    return bool(outputs) and not any(_reads_data(query, output) for output in outputs)


def _reads_data(query: Query, node: exp.Expr) -> bool:
    counts = any(not isinstance(call, exp.Min | exp.Max | exp.Avg) for call in clauses.aggregates(node))
    if counts or node.find(exp.Star, exp.Query, exp.Window, exp.Columns):
        return True
    for column in node.find_all(exp.Column):
        owner = query.owner(column)
        source = owner and owner.sources[column.table]
        inner = projection(source, column.name) if isinstance(source, Scope) else None
        if not inner or _reads_data(query, inner):
            return True
    return False


def id_for_a_name(prober: Prober) -> Iterator[Finding]:
    asked, query = set(words(prober.question)), prober.query
    if asked & _KEYS or not (asked & _LABELS or re.match(r"\W*who\b", prober.question, re.I)):
        return
    outputs = [output.unalias() for output in _branches(query.tree)[0].expressions]
    fields = [query.field(output) for output in outputs if not clauses.aggregates(output)]
    labels = [field and _label(query, field) for field in fields]
    if labels and all(labels):
        issue = f"The question seems to ask for a name, but the query shows only the key `{fields[0]}`."
        yield doubt("id_for_a_name", issue, f"Show `{labels[0]}`.", "", str(fields[0]))


def _label(query: Query, field: Field) -> Field | None:
    """The column that names what a key identifies."""
    if not _KEYS.intersection(words(field.column.name)):
        return None
    for key in sorted(query.catalog.keys_behind(field), key=str):
        names = [c for c in key.table.columns if c.name.lower().endswith(tuple(_LABELS)) and c != key.column]
        if names and (key != field or key.table.primary_key == (key.column.name,)):
            return Field(key.table, names[0])
    return None
