"""SQLite reads a double-quoted name that it does not know as a string."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql.fixes import missing_column
from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.query import shown
from redraft.state.findings import Finding


def quoted_string(prober: Prober, scope: Scope) -> Iterator[Finding]:
    for string in prober.query.accidental_strings:
        if string.parent_select is scope.expression and _stands_for_a_column(string):
            issue = f"{shown(string)} is not a column, so SQLite takes it as the same text for every row."
            fix = f"{missing_column(prober.query, string.name)} For text, use single quotes."
            yield Finding(issue, fix, shown(string), kind="quoted_string", subject=string.name)


def _stands_for_a_column(string: exp.Expr) -> bool:
    parent = string.parent
    if isinstance(parent, exp.Paren):
        return _stands_for_a_column(parent)
    if isinstance(parent, exp.Predicate):
        return string.arg_key == "this" and not parent.find(exp.Column, exp.Star)
    if isinstance(parent, exp.Alias | exp.Select):
        return not (string.parent_select and isinstance(string.parent_select.parent, exp.Exists))
    if isinstance(parent, exp.DPipe):
        return bool(re.fullmatch(r"[A-Za-z]+(_[A-Za-z]+)+", string.name))  # Shaped like a name.
    if isinstance(parent, exp.Ordered | exp.Group | exp.Distinct | exp.Add | exp.Sub | exp.Mul | exp.Div):
        return True
    # A function's first argument, unless it is a date, "now", a format or a CASE result.
    is_subject = isinstance(parent, exp.Func) and string.arg_key == "this" and not isinstance(parent, exp.If)
    if not is_subject or not string.name[:1].isalpha() or string.name.lower() == "now":
        return False
    outer = string.find_ancestor(exp.Predicate, exp.Select)
    return not (isinstance(outer, exp.Predicate) and outer.find(exp.Column)) and not (
        parent and parent.find(exp.Column)
    )
