"""Rows of the result that repeat, and counts that miscount or leave out what has no match."""

import re
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.prober import SAMPLE, Prober, doubt
from redraft.graphs.sql.probes.row_identity import by_source, cannot_repeat, has_join, identify, passes_rows_on
from redraft.graphs.sql.query import shown
from redraft.graphs.sql.words import words
from redraft.state.findings import Finding

_DIFFERENT = re.compile(r"\b(?:distinct|unique|different(?! (?:from|than|to)\b))\b", re.I)
_ALL_GROUPS = re.compile(r"\b(?:each|every|per|all)\b", re.I)
_SMALL_GROUPS = re.compile(r"\b(?:fewe(?:r|st)|less than|at most|(?<!at )least)\b", re.I)


def repeated_rows(prober: Prober, scope: Scope) -> Iterator[Finding]:
    select = scope.expression
    if not prober.question or select is not prober.query.tree or not passes_rows_on(scope) or select.find(exp.Window):
        return
    assert isinstance(select, exp.Select)
    outputs = [projection.unalias() for projection in select.selects]
    if select.is_star or any(output.find(exp.Query, exp.UDTF) for output in outputs):
        return
    if _only_references(prober, scope, outputs) and (times := _most_repeats(prober, scope, select.copy(), outputs)):
        issue = f"The result shows only `{shown(outputs[0])}`, and lists the same one {times:,} times."
        yield doubt("repeated_rows", issue, "If each should appear once, use SELECT DISTINCT.", "", "result")
        return
    if cue := _DIFFERENT.search(prober.question):
        if times := _most_repeats(prober, scope, select.copy(), outputs):
            issue = f"The question says “{cue[0]}”, but the result has the same row {times:,} times."
            yield doubt("repeated_rows", issue, "Use SELECT DISTINCT.", "", "result")
        return
    sources = by_source(scope, (column for output in outputs for column in output.find_all(exp.Column)))
    if not sources or not has_join(scope) or cannot_repeat(prober, scope, sources, ask_data=False):
        return
    if any(_lists_another_table(prober, scope, alias) for alias in scope.selected_sources if alias not in sources):
        return
    rows = select.copy()
    tables, keys = zip(*(k for a, used in sources.items() for k in identify(prober, scope, rows, a, used)), strict=True)
    if times := _most_repeats(prober, scope, rows, list(keys)):
        table = " with ".join(dict.fromkeys(tables))
        issue = f"The result lists the same row of `{table}` {times:,} times, because a join repeats it."
        fix = "If each should appear once, filter with EXISTS or IN instead of the join, or use SELECT DISTINCT."
        yield doubt("repeated_rows", issue, fix, "", table)


def _only_references(prober: Prober, scope: Scope, outputs: list[exp.Expr]) -> bool:
    """A lone foreign key names things of another table, so the rows of its own table repeat them."""
    field = prober.query.field(outputs[0]) if len(outputs) == 1 else None
    if not field or has_join(scope) or len(prober.query.catalog.keys_behind(field)) < 2:
        return False
    return not _lists_another_table(prober, scope, next(iter(scope.selected_sources)))


def _lists_another_table(prober: Prober, scope: Scope, alias: str) -> bool:
    """The customer "of each order" has a row for each order."""
    asked, noun = (" ".join(words(text)) for text in (prober.question, prober.name(scope, alias)))
    return bool(re.search(rf"\b(?:each|every|per) {noun}\b", asked))


def _most_repeats(prober: Prober, scope: Scope, rows: exp.Select, keys: list[exp.Expr]) -> int:
    named = clauses.named("_key", keys)
    if rows.args.get("limit"):
        rows = rows.select(*named.values())
    else:
        rows = clauses.ungrouped(rows, *named.values()).limit(SAMPLE)
    present = " OR ".join(f"{name} IS NOT NULL" for name in named)
    counted = exp.select("COUNT(*)").from_(rows.subquery("_rows")).where(present).group_by(*named)
    found = prober.witness(scope, counted.having("COUNT(*) > 1").order_by("1 DESC"))
    return int(found[0]) if found else 0


def counts_unmatched_rows(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """COUNT(*) over a LEFT JOIN gives 1 where there is nothing to count."""
    select = scope.expression.assert_is(exp.Select)
    calls = [call for output in select.selects for call in clauses.aggregates(output)]
    stars = [c for c in calls if isinstance(c, exp.Count) and isinstance(c.this, exp.Star | exp.Literal)]
    if not (stars := [call for call in stars if not isinstance(call.parent, exp.Filter)]):
        return
    counted = {a for c in calls if isinstance(c, exp.Count) for a in clauses.aliases(c)}
    tested = {a for test in find_all_in_scope(select, exp.Is) for a in clauses.aliases(test)}
    grouped = {a for key in clauses.group_keys(select) for a in clauses.aliases(key)}
    for join in clauses.joins(select):
        alias = join.alias_or_name
        if join.side != "LEFT" or alias in counted | tested | grouped or not (key := _many_side(prober, scope, join)):
            continue
        groups = select.select(stars[0].as_("_all"), exp.Count(this=key.copy()).as_("_matched"))
        if prober.witness(scope, exp.select("1").from_(groups.subquery("_groups")).where("_matched < _all")):
            issue = f"`{shown(stars[0])}` counts a row with no `{prober.name(scope, alias)}` as 1, not as 0."
            yield doubt("left_join_count", issue, f"Write COUNT({shown(key)}).", shown(stars[0]), alias)


def _many_side(prober: Prober, scope: Scope, join: exp.Join) -> exp.Column | None:
    """The joined table's column in ON, unless the join only looks something up."""
    alias = join.alias_or_name
    tests = [test for test in clauses.conjuncts(join.args.get("on")) if len(clauses.aliases(test)) > 1]
    columns = [c for test in tests if isinstance(test, exp.EQ) for c in test.find_all(exp.Column) if c.table == alias]
    others = [other for other in scope.selected_sources if other != alias]
    if not columns or cannot_repeat(prober, scope, others, ask_data=False):
        return None
    field = prober.query.field(columns[0])
    refers = field and len(prober.query.catalog.keys_behind(field)) > 1
    return columns[0] if refers or not cannot_repeat(prober, scope, others, ask_data=True) else None


def omits_empty_groups(prober: Prober, scope: Scope) -> Iterator[Finding]:
    """A join has no row for a customer with no orders, so "the fewest" or "for each" passes over them."""
    select = scope.expression.assert_is(exp.Select)
    keys, joins = clauses.group_keys(select), clauses.joins(select)
    owners = {alias for key in keys for alias in clauses.aliases(key)}
    seeks_few = _SMALL_GROUPS.search(prober.question)
    if select is not prober.query.tree or len(owners) != 1 or not (seeks_few or _ALL_GROUPS.search(prober.question)):
        return
    has_floor = (having := select.args.get("having")) and having.find(exp.GT, exp.GTE)
    if not joins or has_floor or not select.find(exp.Count) or cannot_repeat(prober, scope, owners, ask_data=False):
        return
    (alias,), named = owners, clauses.named("_key", keys).values()
    every, matched = clauses.alone(select, alias, *named, filtered=True), clauses.ungrouped(select, *named)
    counted = exp.select("COUNT(*)").from_(every.except_(matched).subquery("_left")).having("COUNT(*) > 0")
    if not (found := prober.witness(scope, counted)):
        return
    name = prober.name(scope, alias)
    issue = f"The result leaves out {found[0]:,} from `{name}` whose count would be 0."
    fix = "If they belong in it, use a LEFT JOIN, with the filters on the other table in its ON."
    # One of them may be the answer, or the query set out to keep them.
    if seeks_few or any(join.side for join in joins):
        yield doubt("empty_groups", issue, fix, "", name)
    else:
        yield Finding(issue, fix, "", "advisory", "empty_groups", name)
