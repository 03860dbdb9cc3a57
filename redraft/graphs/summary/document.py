"""A long source in parts that fit a model's window, and a summary divided to match."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from redraft.graphs.summary.background import Background
from redraft.graphs.summary.citations import Citations, Statement
from redraft.graphs.summary.clauses import Clause, split_clauses
from redraft.graphs.summary.topics import Style, by_topic, heading_of

CHARS_A_CLAUSE = 600
"""The least that a clause counts for: however short it is, it costs a line and a ruling."""


@dataclass(frozen=True)
class Document:
    clauses: Sequence[Clause]
    """All of them, which join to the source."""
    parts: Sequence[Sequence[Clause]]
    """Those that hold any words, in runs."""

    @property
    def worded(self) -> list[Clause]:
        return [clause for part in self.parts for clause in part]

    @cached_property
    def background(self) -> Background:
        return Background(self.clauses)

    def cited_in(self, summary: str) -> list[str]:
        cited = {name for statement in self._statements(summary) for name in (*statement.cited, *statement.mentioned)}
        return [clause.id for clause in self.clauses if clause.id in cited]

    def divide(self, summary: str, style: Style = "clauses") -> list[str]:
        """What the summary says about each part. Lines with no citation go with the next line that has one."""
        part_of = {clause.id: index for index, part in enumerate(self.parts) for clause in part}
        shares: list[list[str]] = [[] for _ in self.parts]
        waiting, last = [], 0
        for statement in self._statements(summary):
            if style == "topics":  # Each part needs the heading, which tells a reason from a summary.
                if heading_of(statement.written) == statement.topic and not statement.cited:
                    continue
                waiting.append(f"## {statement.topic}\n" * bool(statement.topic) + statement.as_bullet())
            else:
                waiting.append(statement.written if statement.cited else f"\n{statement.written}\n")
            if cited := sorted({part_of[name] for name in statement.cited if name in part_of}):
                for last in cited:
                    shares[last] += waiting
                waiting = []
        shares[last] += waiting
        if style == "topics":
            return [by_topic(lines) for lines in shares]
        return ["\n".join(lines).strip("\n") for lines in shares]

    def _statements(self, summary: str) -> Sequence[Statement]:
        return Citations([clause.id for clause in self.clauses]).read(summary)


@lru_cache(maxsize=16)  # Every step of every part asks for it.
def read_document(source: str, part_chars: int) -> Document:
    clauses = split_clauses(source)
    parts: list[list[Clause]] = []
    room = 0
    for clause in clauses:
        if not re.search(r"[^\W_]", clause.text):
            continue
        size = max(len(clause.text), CHARS_A_CLAUSE)
        if size > room:
            parts.append([])
            room = part_chars
        parts[-1].append(clause)
        room -= size
    return Document(clauses, parts)
