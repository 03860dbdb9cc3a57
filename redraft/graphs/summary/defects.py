"""Slips in a summary, for calibration."""

from collections.abc import Iterator
from itertools import islice

from redraft.graphs.summary.citations import Citations
from redraft.graphs.summary.clauses import split_clauses
from redraft.text.defects import MOST_PLACES, against_source


def defects(source: str, draft: str) -> Iterator[tuple[str, str]]:
    yield from against_source(source, draft)
    statements = Citations([clause.id for clause in split_clauses(source)]).read(draft)
    for name in islice(dict.fromkeys(name for statement in statements for name in statement.cited), MOST_PLACES):
        yield "dropped_clause", "\n".join(statement.written for statement in statements if name not in statement.cited)
