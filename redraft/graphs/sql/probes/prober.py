"""Runs a probe's small queries in the context of the draft, within one timeout for them all."""

import time
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql.catalog import Field
from redraft.graphs.sql.clauses import aliases, conjuncts, named, source_node, ungrouped
from redraft.graphs.sql.engines.base import QueryTimeout, Run
from redraft.graphs.sql.profile import Profile, Span
from redraft.graphs.sql.query import Query
from redraft.graphs.sql.values import Values, is_secret
from redraft.state.findings import Finding

SAMPLE = 20_000
"""Rows to look at first. A fault found in them is as proven as one found in all."""

Row = tuple[Any, ...]


def doubt(kind: str, issue: str, fix: str, quote: str, subject: str) -> Finding:
    """The data shows the pattern, but only the question can say whether it is a fault."""
    return Finding(issue, fix, quote, kind=kind, subject=subject, suspicion=True)


@dataclass
class Prober:
    query: Query
    values: Values
    profile: Profile
    question: str
    today: str | None
    row_values: bool
    run: Run
    deadline: float
    replacements: list[tuple[exp.Expr, str]] = field(default_factory=list)
    """Literals of the draft, each with the stored value that it certainly meant."""
    _answers: dict[str, list[Row]] = field(default_factory=dict)

    def may_show(self, node: exp.Expr) -> bool:
        """Whether a finding may quote this expression's stored values."""
        return self.row_values and not any(is_secret(column.name) for column in node.find_all(exp.Column))

    def name(self, scope: Scope, alias: str) -> str:
        """A source, as a reader knows it."""
        node = source_node(scope.expression, alias)
        return str(self.query.table(scope, alias) or (isinstance(node, exp.Table) and node.name) or alias)

    def rows(self, scope: Scope, select: exp.Select, limit: int) -> list[Row]:
        """Run a SELECT as if it stood where `scope` does. A correlated one gives one row at most."""
        columns = named("_c", [projection.unalias() for projection in select.selects])
        select = select.select(*columns.values(), append=False).limit(limit)
        inner = scope.expression
        while outer := inner.find_ancestor(exp.Select, exp.SetOperation):
            around = self.query.scope_of(outer) if isinstance(outer, exp.Select) else None
            if around and aliases(select) & set(around.selected_sources):
                select = _for_some_outer_row(select, outer, inner, list(columns))
            elif ctes := outer.args.get("with_"):
                select = exp.select("*").from_(select.subquery("_inner"))
                select.set("with_", ctes.copy())
            inner = outer
        sql = select.sql(self.query.dialect, comments=False)
        if sql not in self._answers:
            self._answers[sql] = self.run(sql, limit=limit, timeout=self._allowed()).rows
        return self._answers[sql]

    def witness(self, scope: Scope, select: exp.Select) -> Row | None:
        return next(iter(self.rows(scope, select, 1)), None)

    def span(self, stored: Field) -> Span | None:
        return self.profile.span(stored, self.run, self._allowed())

    def _allowed(self) -> float:
        """One slow probe leaves time for the others."""
        if (seconds := (self.deadline - time.monotonic()) * 2 / 3) < 0.002:
            raise QueryTimeout
        return seconds


def _for_some_outer_row(select: exp.Select, outer: exp.Expr, inner: exp.Expr, names: list[str]) -> exp.Select:
    # SQLite has no LATERAL, so each column is a scalar subquery of its own.
    cells = (exp.select(name).from_(select.subquery("_first")).limit(1).subquery(name) for name in names)
    rows = ungrouped(outer, *cells)
    rows.set("where", None)
    others = [c.copy() for c in conjuncts(outer.args.get("where")) if all(n is not inner for n in c.walk())]
    return rows.where(*others, exp.Exists(this=select)).limit(1)
