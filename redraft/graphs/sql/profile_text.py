"""The profile, as the roles read it."""

from collections.abc import Mapping

from sqlglot import exp

from redraft.graphs.sql.profile import ColumnProfile, Span
from redraft.graphs.sql.schema_slice import estimate_tokens
from redraft.graphs.sql.words import words

_BUDGET = 900
_LEAN_BUDGET = 70
_LEAN_VALUES = 5
_LONGEST_CODE = 3


def describe(columns: Mapping[ColumnProfile, Span | None], question: str, *, row_values: bool) -> str:
    """A line for each column with something to say. If they do not all fit, those that the question names do."""
    lines = {
        column: f"{column.field}: {facts}"
        for column, span in columns.items()
        if (facts := _facts(column, span, row_values))
    }
    return _within(_BUDGET, lines, question)


def describe_briefly(columns: Mapping[ColumnProfile, Span | None]) -> str:
    """Only the codes that no model could guess. It is the same for every question, so an engine can cache it."""
    codes = [c for c in columns if 1 < len(c.values) <= _LEAN_VALUES and max(map(len, c.values)) <= _LONGEST_CODE]
    lines = {c: f"{c.field}: {_quoted(c.values)}" for c in codes if not c.as_text}
    return _within(_LEAN_BUDGET, lines, "")


def _facts(column: ColumnProfile, span: Span | None, row_values: bool) -> str:
    facts = []
    if column.as_text:
        example = row_values and not column.values
        facts.append(f"{column.as_text} stored as text" + f", like {_quoted((column.example,))}" * example)
    if row_values and column.values:
        facts.append(_quoted(column.values) + " and perhaps others" * (not column.whole))
    if row_values and span:
        facts.append(f"from {span[0]} to {span[1]}")
    if column.null_share:
        share = min(max(column.null_share, 0.01), 0.99) if column.null_share < 1 else 1
        facts.append(f"{share:.0%} NULL" + " in the first rows" * (not column.whole))
    return "; ".join(facts)


def _within(room: int, lines: dict[ColumnProfile, str], question: str) -> str:
    asked = set(words(question))

    def relevance(column: ColumnProfile) -> tuple[bool, bool]:
        named = asked.intersection(words(" ".join([column.field.column.name, *column.values])))
        return bool(named) or column.is_dated, bool(asked.intersection(words(column.field.table.name)))

    kept = set()
    for column in sorted(lines, key=relevance, reverse=True):
        if (size := estimate_tokens(lines[column])) <= room:
            kept.add(column)
            room -= size
    return "\n".join(line for column, line in lines.items() if column in kept)


def _quoted(values: tuple[str, ...]) -> str:
    return ", ".join(exp.Literal.string(" ".join(value.splitlines())).sql() for value in values)
