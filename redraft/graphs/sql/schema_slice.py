"""The part of a schema that a question needs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlglot import Dialect, exp

from redraft.graphs.sql.catalog import Catalog, Column, Table
from redraft.graphs.sql.values import Value
from redraft.graphs.sql.words import COMMON, words

_BUDGET = 1700
"""Tokens for the tables. With the values, a slice stays under 2,000."""
_MOST_VALUES = 8
_MOST_COLUMNS = 40
_LONGEST_COMMENT = 160
_RESERVED = frozenset(
    "all and as by case check column default desc end from group in index limit not on or order "  # noqa: SIM905
    "references select table to union user values when where".split()
)


@dataclass(frozen=True)
class SchemaSlice:
    tables: list[Table]
    definitions: str
    values: str
    """Stored values that the question names, as filters, one to a line."""


def estimate_tokens(text: str) -> int:
    """On the high side, since names split into many tokens."""
    return len(re.findall(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\S|\n", text))


class SchemaIndex:
    def __init__(self, catalog: Catalog, dialect: str) -> None:
        self._catalog = catalog
        self._dialect = dialect
        self._weights: dict[str, dict[Table, float]] = defaultdict(dict)
        for table in catalog.tables:
            for word, weight in sorted(_weighted_words(table), key=lambda pair: pair[1]):
                self._weights[word][table] = weight
        self._definitions = {table: self._define(table, table.columns) for table in catalog.tables}
        self._sizes = {table: estimate_tokens(text) for table, text in self._definitions.items()}

    def slice(self, question: str, values: Sequence[Value], *, keep: Collection[Table] = ()) -> SchemaSlice:
        """A small schema comes whole, which gives every prompt the same start for a provider to cache."""
        chosen = self._definitions
        if sum(self._sizes.values()) > _BUDGET:
            chosen = self._choose(set(words(question)) - COMMON, values, keep)
        tables = [table for table in self._catalog.tables if table in chosen]
        filters = [
            f"{self._table_name(value.field.table)}.{self._name(value.field.column.name)} = "
            + exp.Literal.string(value.text).sql(self._dialect)
            for value in _varied([value for value in values if value.field.table in chosen])
        ]
        return SchemaSlice(tables, "\n".join(chosen[table] for table in tables), "\n".join(filters))

    def _choose(self, asked: set[str], values: Sequence[Value], keep: Collection[Table]) -> dict[Table, str]:
        scores = self._score(asked, values)
        ranked = sorted(scores, key=lambda table: -scores[table])
        chosen: dict[Table, str] = {}
        room = _BUDGET
        for table in [*keep, *(ranked or self._catalog.tables)][:60]:
            bridges = [end for link in self._catalog.path(table, chosen) for end in link.tables]
            new = {t: self._narrow(t, asked, values) for t in [table, *bridges] if t not in chosen}
            if (size := sum(map(estimate_tokens, new.values()))) <= room or not chosen:
                chosen |= new
                room -= size
        return chosen

    def _score(self, asked: set[str], values: Sequence[Value]) -> dict[Table, float]:
        """Rare words count most. A table also gains from the words that only its neighbours match."""
        terms = [self._matches(word) for word in sorted(asked)]
        holders: dict[str, dict[Table, float]] = defaultdict(dict)
        for value in values:
            holders[value.text.casefold()][value.field.table] = 1.5
        hits: dict[Table, dict[int, float]] = defaultdict(dict)
        for term, weights in enumerate([*terms, *holders.values()]):
            for table, weight in weights.items():
                hits[table][term] = weight * math.log(1 + len(self._catalog.tables) / len(weights))
        near = {table: dict(own) for table, own in hits.items()}
        for table, own in hits.items():
            for neighbour in (end for link in self._catalog.links[table] for end in link.tables):
                theirs = near.setdefault(neighbour, {})
                for term, score in own.items():
                    theirs[term] = max(theirs.get(term, 0), score / 2)
        return {table: sum(scores.values()) for table, scores in near.items()}

    def _matches(self, word: str) -> dict[Table, float]:
        """Also, more weakly, `enrolled` for `enrolment`, and `language` for `countrylanguage`."""
        found: dict[Table, float] = {}
        for known, weights in self._weights.items() if len(word) >= 4 else ():
            if known.startswith(word[:5]) or known.endswith(word):
                found |= {table: max(weight / 2, found.get(table, 0)) for table, weight in weights.items()}
        return found | {t: max(weight, found.get(t, 0)) for t, weight in self._weights.get(word, {}).items()}

    def _narrow(self, table: Table, asked: set[str], values: Sequence[Value]) -> str:
        """Of a very wide table, the keys and the columns nearest to the question."""
        if len(table.columns) <= _MOST_COLUMNS:
            return self._definitions[table]
        needed = {end for link in self._catalog.links[table] for pair in link.pairs for end in pair}
        columns = {f.column for f in needed | {value.field for value in values} if f.table is table}

        def relevance(column: Column) -> tuple[bool, int]:
            shared = asked.intersection(words(f"{column.name} {column.comment}"))
            return column in columns or column.name in table.primary_key, len(shared)

        kept = set(sorted(table.columns, key=relevance, reverse=True)[:_MOST_COLUMNS])
        return self._define(table, [column for column in table.columns if column in kept])

    def _define(self, table: Table, columns: Sequence[Column]) -> str:
        targets = {
            child.column: f"REFERENCES {self._table_name(parent.table)}({self._name(parent.column.name)})"
            for link in self._catalog.links[table]
            for child, parent in link.pairs
            if link.declared and child.table is table
        }
        parts = []
        for column in columns:
            kind = re.sub(r"\(.*\)| without time zone", "", column.type).replace("character varying", "text")
            key = "PRIMARY KEY" if table.primary_key == (column.name,) else ""
            pieces = [self._name(column.name), kind.lower(), key, targets.get(column), _note(column.comment)]
            parts.append(" ".join(filter(None, pieces)))
        if len(table.primary_key) > 1:
            parts.append(f"PRIMARY KEY ({', '.join(map(self._name, table.primary_key))})")
        if left_out := len(table.columns) - len(columns):
            parts.append(_note(f"{left_out} more columns"))
        return f"CREATE TABLE {self._table_name(table)} ({', '.join(parts)}); {_note(table.comment)}".strip()

    def _table_name(self, table: Table) -> str:
        return ".".join(map(self._name, [table.schema, table.name] if table.needs_schema else [table.name]))

    def _name(self, name: str) -> str:
        return exp.to_identifier(name, quoted=needs_quotes(name, self._dialect)).sql(self._dialect)


def needs_quotes(name: str, dialect: str) -> bool:
    plain = re.fullmatch(r"[A-Za-z_]\w*", name) and name.lower() not in _RESERVED
    return not plain or Dialect.get_or_raise(dialect).case_sensitive(name)


def _weighted_words(table: Table) -> Iterator[tuple[str, float]]:
    name = words(table.name)
    yield from ((word, 1.5 + 1.5 / len(name)) for word in name)
    yield from ((word, 1.0) for word in words(f"{table.comment} {table.schema * table.needs_schema}"))
    for column in table.columns:
        yield from ((word, 1.0) for word in words(column.name))
        yield from ((word, 0.7) for word in words(column.comment))


def _varied(values: Sequence[Value]) -> list[Value]:
    """One place for each value comes before a second place for any."""
    seen: Counter[str] = Counter()
    turn = {}
    for value in values:
        turn[value] = seen[value.text]
        seen[value.text] += 1
    return sorted(values, key=turn.__getitem__)[:_MOST_VALUES]


def _note(comment: str) -> str:
    text = " ".join(comment.replace("*/", "* /").split())[:_LONGEST_COMMENT]
    return f"/* {text} */" if text else ""
