"""What is known of a database before any question: tables, keys, and how the tables join."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from redraft.graphs.sql.words import words


@dataclass(frozen=True)
class Column:
    name: str
    type: str = ""
    comment: str = ""
    labels: tuple[str, ...] = ()
    """An enum's values. They are kept out of `type`, since they may have to stay out of prompts."""

    @property
    def is_text(self) -> bool:
        return bool(re.search(r"^$|char|text|clob|string|enum", self.type, re.I)) and "[" not in self.type


def enum_labels(definition: str) -> tuple[str, ...]:
    """The values in a type such as `ENUM('a', 'b')`."""
    return tuple(label.replace("''", "'") for label in re.findall(r"'((?:[^']|'')*)'", definition))


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    schema: str
    table: str
    targets: tuple[str, ...]
    """Empty for the other table's primary key."""


@dataclass(eq=False)
class Table:
    schema: str
    name: str
    comment: str = ""
    needs_schema: bool = False
    """Its bare name does not reach it."""
    row_id: tuple[str, ...] = ()
    """The columns, often hidden ones, that tell its rows apart. A view has none."""
    columns: list[Column] = field(default_factory=list)
    primary_key: tuple[str, ...] = ()
    unique_keys: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    caveats: dict[str, str] = field(default_factory=dict)
    """What was assumed in reading a file: by column, and under "" for the whole table."""
    maybe_totals: dict[int, int] = field(default_factory=dict)
    """The id of each row of a file that may be a total of other rows, with its line."""

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.needs_schema else self.name

    def column(self, name: str) -> Column | None:
        matches = [column for column in self.columns if column.name.lower() == name.lower()]
        return min(matches, key=lambda column: column.name != name, default=None)


@dataclass(frozen=True)
class Field:
    """A column, with its table."""

    table: Table
    column: Column

    def __str__(self) -> str:
        return f"{self.table}.{self.column.name}"


@dataclass(frozen=True)
class Link:
    """A way to join two tables: a declared foreign key, or one that the names imply."""

    pairs: tuple[tuple[Field, Field], ...]
    """Each referring column, with the key that it refers to."""
    declared: bool

    @property
    def tables(self) -> tuple[Table, Table]:
        return self.pairs[0][0].table, self.pairs[0][1].table

    def __str__(self) -> str:
        return " AND ".join(f"{child} = {parent}" for child, parent in self.pairs)


class Catalog:
    def __init__(self, tables: Iterable[Table]) -> None:
        self.tables = list(tables)
        self._by_name: dict[str, list[Table]] = defaultdict(list)
        self._by_words: dict[tuple[str, ...], list[Table]] = defaultdict(list)
        for table in self.tables:
            self._by_name[table.name.lower()].append(table)
            self._by_words[tuple(words(table.name))].append(table)
        self.links: dict[Table, list[Link]] = {table: [] for table in self.tables}
        for table in self.tables:
            for link in self._links_from(table):
                for end in dict.fromkeys(link.tables):
                    self.links[end].append(link)

    def table(self, name: str, schema: str = "") -> Table | None:
        named = self._by_name.get(name.lower(), [])
        matches = [t for t in named if (t.schema.lower() == schema.lower() if schema else not t.needs_schema)]
        return min(matches, key=lambda table: table.name != name, default=None)

    def path(self, start: Table, goals: Collection[Table], *, longest: int = 3) -> list[Link]:
        """The fewest joins from `start` to another table among `goals`, or none."""
        queue: deque[tuple[Table, list[Link]]] = deque([(start, [])])
        seen = {start}
        while queue:
            table, path = queue.popleft()
            if path and table in goals:
                return path
            for link in self.links[table] if len(path) < longest else ():
                for other in link.tables:
                    if other not in seen:
                        seen.add(other)
                        queue.append((other, [*path, link]))
        return []

    def keys_behind(self, start: Field) -> set[Field]:
        """The column, and every key that it refers to, directly or not."""
        found, queue = {start}, [start]
        for current in queue:
            for link in self.links[current.table]:
                parents = {parent for child, parent in link.pairs if child == current} - found
                found |= parents
                queue.extend(parents)
        return found

    def _links_from(self, table: Table) -> Iterable[Link]:
        declared: set[str] = set()
        for key in table.foreign_keys:
            if parent := self.table(key.table, key.schema):
                # SQLite accepts a foreign key to columns that do not exist.
                names = zip(key.columns, key.targets or parent.primary_key, strict=False)
                ends = [(table.column(child), parent.column(target)) for child, target in names]
                if pairs := tuple((Field(table, a), Field(parent, b)) for a, b in ends if a and b):
                    declared.update(child.column.name for child, _ in pairs)
                    yield Link(pairs, declared=True)
        for column in table.columns:
            if column.name not in declared and (target := self._implied_key(table, column)):
                yield Link(((Field(table, column), target),), declared=False)

    def _implied_key(self, table: Table, column: Column) -> Field | None:
        """`customer_id` refers to `customers.id`, or to `customers.customer_id`."""
        parts = words(column.name)
        if len(parts) < 2 or parts[-1] not in ("id", "code", "key"):
            return None
        parents = self._by_words.get(tuple(parts[:-1]), [])
        if table in parents:
            return None
        for parent in sorted(parents, key=lambda parent: parent.schema != table.schema):
            if key := parent.column(column.name) or parent.column(parts[-1]):
                return Field(parent, key)
        return None
