"""Tables, columns and stored values that the question names, and the query never uses."""

from collections.abc import Iterator

from sqlglot import exp

from redraft.graphs.sql.catalog import Field
from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.values import Value, phrase
from redraft.graphs.sql.words import COMMON, words
from redraft.state.findings import Finding

# As column names these are real, but in a question they nearly always ask for a calculation.
_CALCULATIONS = frozenset(
    "average count first highest id last lowest maximum minimum number order sum total".split()  # noqa: SIM905
)
_MOST = 3


def unused_columns(prober: Prober) -> Iterator[Finding]:
    query = prober.query
    used = {field for column in query.tree.find_all(exp.Column) if (field := query.field(column))}
    names = [field.column.name for field in used] + [table.name for table in query.tables]
    covered = {word for name in names for word in words(name)} | COMMON | _CALCULATIONS
    covered.update(word for literal in query.tree.find_all(exp.Literal) for word in words(literal.name))
    spelled = "".join(word for name in names for word in words(name))
    asked = words(prober.question)
    neighbours = [end for table in query.tables for link in query.catalog.links[table] for end in link.tables]
    tables, reported = dict.fromkeys([*query.tables, *neighbours]), 0
    things = [(column.name, str(Field(table, column))) for table in tables for column in table.columns]
    # A table that the query's own refer to may be stood for by its key, so only the others count.
    referring = (link.pairs[0][0].table for table in query.tables for link in query.catalog.links[table])
    for written, thing in [*things, *((table.name, str(table)) for table in referring)]:
        name = [word for word in words(written) if word not in COMMON]
        missing = {word for word in name if word not in covered and (len(word) < 4 or word not in spelled)}
        if missing and reported < _MOST and _names(asked, name):
            covered |= missing
            reported += 1
            issue = f"The question mentions “{' '.join(name)}”, but the query never uses `{thing}`."
            yield Finding(issue, f"Use `{thing}` if it is meant.", "", "advisory", "unused_column", thing)


def _names(asked: list[str], name: list[str]) -> bool:
    """The words stand close together, in any order: "name of the manager" names `manager_name`."""
    return any(set(name) <= set(asked[start : start + len(name) + 2]) for start in range(len(asked)))


def unused_values(prober: Prober) -> Iterator[Finding]:
    query = prober.query
    written = {word for node in query.written.find_all(exp.Literal, exp.Identifier) for word in phrase(node.name)}
    near = {end for table in query.tables for link in query.catalog.links[table] for end in link.tables}
    # "Count the orders" names a table, even if some column also holds the word.
    for table in {*query.tables, *near}:
        written.update(words(" ".join([table.name, *(column.name for column in table.columns)])))
    named = [v for v in prober.values.named_in(prober.question) if v.field.table in {*query.tables, *near}]
    unused: dict[tuple[str, ...], Value] = {}
    for value in sorted(named, key=lambda value: value.field.table not in query.tables):
        if not set(phrase(value.text)) <= written | _CALCULATIONS:
            unused.setdefault(phrase(value.text), value)
    for value in list(unused.values())[:_MOST]:
        what = exp.Literal.string(value.text).sql() if prober.row_values else "something"
        issue = f"The question names {what}, a value of `{value.field}`, but the query never uses it."
        fix = f"Filter on `{value.field}` if it is meant."
        yield Finding(issue, fix, "", "advisory", "unused_value", str(value.field))
