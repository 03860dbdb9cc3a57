"""An engine's error, turned into what to change."""

import math
import re
from collections.abc import Iterator

from rapidfuzz import fuzz, process, utils
from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from redraft.graphs.sql.query import Query, shown
from redraft.state.findings import Finding

_ADVICE = {
    r"misuse of aggregate|aggregate functions are not allowed|cannot contain aggregates|be nested|group func": (
        "Filter on an aggregate in HAVING, sort by one only after GROUP BY, and nest one only in a subquery."
    ),
    r"must appear in the GROUP BY": "Add the column to GROUP BY, or aggregate it.",
    r"no such function|function .* does not exist": "Use a function that this engine has, or cast its arguments.",
    r"operator does not exist|cannot compare|conversion error|invalid input": "Cast one side to the other's type.",
    r"same number of (result )?columns": "Give both sides the same number of columns.",
    r"more than one row": "Use IN, or make the subquery return one row.",
    r"division by zero": "Divide by NULLIF(divisor, 0).",
}


def explain_error(query: Query, message: str) -> Finding:
    """Only names that the engine itself complains of are blamed."""
    said = message.lower()
    fixes = (fix for name, fix in _name_faults(query) if re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", said))
    advice = (fix for pattern, fix in _ADVICE.items() if re.search(pattern, message, re.I))
    fix = next(fixes, None) or next(advice, "Correct the query.")
    return Finding(f"The query fails: {' '.join(message.split())[:300]}", fix, kind="sql_error")


def _name_faults(query: Query) -> Iterator[tuple[str, str]]:
    for node in query.unknown_tables:
        near = _nearest(node.name, [str(table) for table in query.catalog.tables])
        yield node.name, f"There is no table `{node.name}`.{near}"
    for node in query.written.find_all(exp.Table) if query.engine.folds_names else ():
        table = query.catalog.table(node.name, node.db)
        if table and table.name != (node.name if node.this.args.get("quoted") else node.name.lower()):
            yield node.name, f'Write the table as "{table.name}", with the double quotes.'
    for column in query.tree.find_all(exp.Column):
        if (scope := query.scope_of(column)) and (fix := _column_fault(query, scope, column)):
            yield column.name, fix
            if column.table and not query.owner(column):
                yield column.table, fix


def _column_fault(query: Query, scope: Scope, column: exp.Column) -> str:
    name = shown(column).rpartition(".")[2].strip('"')
    holders = {
        alias: found
        for alias in scope.selected_sources
        if (table := query.table(scope, alias)) and (found := table.column(column.name))
    }
    options = " or ".join(f"`{alias}.{found.name}`" for alias, found in holders.items())
    owner = query.owner(column)
    if query.engine.folds_names and holders and all(c.name != column.name for c in holders.values()):
        return f'Write the column as "{next(iter(holders.values())).name}", with the double quotes.'
    if owner and (query.field(column) or not query.table(owner, column.table)):
        return ""
    if not column.table and len(holders) > 1:
        return f"More than one table has `{name}`. Write {options}."
    if holders:
        return f"`{name}` is not a column of `{column.table}`. Write {options}."
    if not column.table and column.name in scope.expression.assert_is(exp.Select).named_selects:
        aliased = [p for p in scope.expression.expressions if p.alias == column.name and p.unalias() != column]
        if aliased:
            return ""
    if not query.engine.quoted_names_may_be_text and not column.table and shown(column).startswith('"'):
        return f"{missing_column(query, name)} For text, use single quotes."
    return missing_column(query, name)


def missing_column(query: Query, name: str) -> str:
    """Where a column that the query's tables lack is to be found."""
    if holder := next((table for table in query.tables if table.column(name)), None):
        return f"`{name}` is a column of `{holder}`, but this part of the query cannot see it."
    near = _nearest(name, [column.name for table in query.tables for column in table.columns])
    others = [table for table in query.catalog.tables if table.column(name)]
    paths = {table: query.catalog.path(table, query.tables) for table in others}
    if not (table := min(paths, key=lambda table: len(paths[table]) or math.inf, default=None)):
        return f"No table has a column `{name}`.{near}"
    where = f"`{name}` is a column of `{table}`, which the query doesn't join."
    if not paths[table] or (near and len(paths[table]) > 1):
        return where + near  # So far away, it is more likely a wrong guess at a name.
    return f"{where} Join on {', then '.join(f'`{link}`' for link in reversed(paths[table]))}."


def _nearest(name: str, known: list[str]) -> str:
    near = process.extract(name, list(dict.fromkeys(known)), scorer=fuzz.WRatio, processor=utils.default_process)
    names = ", ".join(f"`{match}`" for match, score, _ in near[:3] if score >= 60)
    return f" Nearest: {names}." if names else ""
