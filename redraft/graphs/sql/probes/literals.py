"""A filter's literal that matches nothing, though the same value is stored in another form."""

import re
from collections.abc import Iterator
from datetime import datetime

from rapidfuzz import fuzz, process, utils
from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.forms import CLOCK, fold, moments, same
from redraft.graphs.sql.probes.prober import SAMPLE, Prober, doubt
from redraft.graphs.sql.query import shown
from redraft.graphs.sql.values import table_node
from redraft.state.findings import Finding

_RANGES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_LONGEST_LIST = 300


def literals(prober: Prober, scope: Scope) -> Iterator[Finding]:
    found = list(_comparisons(scope))
    for test, subject, literal in found:
        if not (stored := _stored(prober, subject)):
            continue
        if isinstance(test, _RANGES):
            yield from _date_range(prober, scope, test, subject, literal, stored)
        elif literal.is_string or _may_be_text(prober, subject):
            # A query that lists every spelling, IN ('usa', 'USA'), misses nothing.
            listed = {other.name for _, tested, other in found if tested == subject and other is not literal}
            yield from _unmatched(prober, scope, test, subject, literal, stored, listed)


def _may_be_text(prober: Prober, subject: exp.Expr) -> bool:
    """Whether comparing it with a number may match nothing, and give no error."""
    field = prober.query.field(subject)
    is_text = field and re.search("char|text|clob", field.column.type, re.I)
    return prober.query.engine.flexible_types and bool(is_text or isinstance(subject, exp.Func))


def _comparisons(scope: Scope) -> Iterator[tuple[exp.Expr, exp.Expr, exp.Literal]]:
    """Each test of an expression against a literal."""
    kinds = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Like, exp.In, exp.Case, *_RANGES)
    for test in find_all_in_scope(scope.expression, *kinds):
        sides = [branch.this for branch in test.args["ifs"]] if isinstance(test, exp.Case) else []
        sides = [side.unnest() for side in (*test.iter_expressions(), *sides)]
        subject = test.this
        if isinstance(subject, exp.Literal) and isinstance(test, exp.Binary):
            subject = test.expression
        for side in sides if subject and not isinstance(test.parent, exp.Escape) else ():
            if isinstance(side, exp.Literal) and side is not test.args.get("default"):
                yield test, subject.unnest(), side


def _stored(prober: Prober, subject: exp.Expr) -> exp.Select | None:
    """The expression's values in the one stored table that it reads, whatever else the query filters on."""
    columns = list(subject.find_all(exp.Column))
    if not columns or subject.find(exp.Query, exp.Window) or clauses.aggregates(subject):
        return None
    fields = [prober.query.field(column) for column in columns]
    tables = {field and field.table for field in fields}
    if len({column.table for column in columns}) > 1 or len(tables) > 1:
        return None
    if not (table := tables.pop()):
        return _computed(prober, subject, columns[0])
    value = exp.alias_(subject, "_value")
    for column, field in zip(list(value.find_all(exp.Column)), filter(None, fields), strict=True):
        column.replace(exp.column(field.column.name, quoted=True))
    return exp.select(value).from_(table_node(table))


def _computed(prober: Prober, subject: exp.Expr, column: exp.Column) -> exp.Select | None:
    """For a column that a CTE or a subquery computes."""
    owner = prober.query.owner(column)
    if not owner or clauses.is_function(owner, column.table):
        return None
    return clauses.alone(owner.expression, column.table, exp.alias_(subject, "_value"))


def _unmatched(
    prober: Prober,
    scope: Scope,
    test: exp.Expr,
    subject: exp.Expr,
    literal: exp.Literal,
    stored: exp.Select,
    listed: set[str],
) -> Iterator[Finding]:
    text, pattern = literal.name, isinstance(test, exp.Like)
    matches = (exp.Like if pattern else exp.EQ)(this=exp.column("_value"), expression=literal.copy())
    if prober.witness(scope, exp.select("1").from_(stored.subquery("_all")).where(matches)):
        if not pattern:
            yield from _partly_matched(prober, test, subject, literal, listed)
        return
    seen: list[str] = []
    forms: list[str] = []
    for seen_now in _candidates(prober, scope, stored, text):
        seen += seen_now
        if forms := [value for value in seen_now if same(text, value, pattern=pattern)]:
            break
    if listed.intersection(forms):
        return
    issue = f"`{shown(subject)}` is never {shown(literal)}"
    if pattern:
        issue = f"No `{shown(subject)}` is LIKE {shown(literal)}"
    if forms:
        yield _other_form(prober, test, subject, literal, issue, forms)
    elif literal.is_string or (seen and not any(re.search(r"\d", value) for value in seen)):
        hint = _hint(prober, subject, text, seen) if prober.may_show(subject) else ""
        fix = "Check that this is the value and the column that the question means."
        # A code or a date has one spelling, so it is simply not there.
        if literal.is_string and re.search(r"\d", text):
            yield Finding(f"{issue}.{hint}", fix, shown(test), "advisory", "unmatched_literal", shown(literal))
        else:
            yield doubt("unmatched_literal", f"{issue}.{hint}", fix, shown(test), shown(literal))


def _other_form(
    prober: Prober, test: exp.Expr, subject: exp.Expr, literal: exp.Literal, issue: str, forms: list[str]
) -> Finding:
    readings, visible = moments(literal.name), prober.may_show(subject)
    whole = len(forms) == 1 and not isinstance(test, exp.Like)
    if literal.is_string and literal.name in forms:
        form, fix, visible = "as a number", f"Drop the quotes around {literal.name}.", False
    elif readings:
        form, fix = "as a date in another form", "Compare the day alone, written as the column writes it."
        whole = whole and len(readings) == 1 and readings == moments(forms[0])
    elif not literal.is_string:
        form, fix = "as text", f"Put quotes around {literal.name}."
    else:
        form, fix = (
            "in another case or spacing",
            f"Compare LOWER(TRIM({shown(subject)})) with lower-case text.",
        )
    if visible:
        form = f"as {_quoted(forms[:3])}"
    if visible and whole:
        fix = f"Write {_quoted(forms)}."
        prober.replacements.append((literal, forms[0]))
    issue = f"{issue}, but that value is stored {form}."
    return Finding(issue, fix, shown(test), kind="literal_form", subject=shown(literal), disputable=True)


def _partly_matched(
    prober: Prober, test: exp.Expr, subject: exp.Expr, literal: exp.Literal, listed: set[str]
) -> Iterator[Finding]:
    field = prober.query.field(subject)
    alike = [value.text for value in prober.values.like(literal.name) if value.field == field]
    if missed := [v for v in alike if fold(v) == fold(literal.name) and v not in {literal.name, *listed}]:
        how = f"as {_quoted(missed[:3])}" if prober.may_show(subject) else "in another case or spacing"
        issue = f"`{shown(subject)}` also holds {shown(literal)} {how}, which the filter may miss."
        fix = f"Compare LOWER(TRIM({shown(subject)})) with lower-case text."
        yield Finding(issue, fix, shown(test), "advisory", "literal_form", shown(literal))


def _date_range(
    prober: Prober, scope: Scope, test: exp.Expr, subject: exp.Expr, literal: exp.Literal, stored: exp.Select
) -> Iterator[Finding]:
    """Text compares letter by letter, so a range of dates needs one form on both sides, with the year first."""
    if not literal.is_string or not (readings := moments(literal.name)):
        return
    first = exp.select("_value").from_(stored.subquery("_all")).where("_value IS NOT NULL")
    cells = [cell for (cell,) in prober.rows(scope, first, 200)]
    # A stored date with two readings proves nothing by its place.
    dates = {cell: min(read) for cell in cells if isinstance(cell, str) and len(read := moments(cell)) == 1}

    def misplaced(bound: datetime) -> int:
        return sum((c < literal.name) != (m < bound) for c, m in dates.items() if m.date() != bound.date())

    if wrong := min(map(misplaced, readings)):
        like = f", such as {_quoted([next(iter(dates))])}" if prober.may_show(subject) else ""
        issue = (
            f"`{shown(subject)}` holds dates as text{like}, and {wrong} of {len(dates)} sampled dates fall "
            f"on the wrong side of {shown(literal)}."
        )
        fix = "Bring both sides to the form YYYY-MM-DD."
        yield Finding(issue, fix, shown(test), kind="literal_form", subject=shown(literal), disputable=True)
        return
    ends_range = literal.arg_key == "high" or (isinstance(test, exp.LTE) and literal is test.expression)
    timed = any(re.search(r"[ T](?!00:00)\d\d:", str(cell)) for cell in cells)
    if ends_range and timed and not CLOCK.search(literal.name):
        issue = f"`{shown(subject)}` has a time of day, so the range leaves out most of {shown(literal)}."
        yield Finding(issue, "Use < the next day.", shown(test), "advisory", "date_range", shown(literal))


def _candidates(prober: Prober, scope: Scope, stored: exp.Select, text: str) -> Iterator[list[str]]:
    """Distinct values: those of the first rows, then those of a larger table that resemble the text."""
    as_text = "CAST(_value AS TEXT)"
    sample = exp.select(as_text, "COUNT(*)").from_(stored.limit(SAMPLE).subquery("_all")).group_by(as_text)
    counted = prober.rows(scope, sample, SAMPLE)
    yield [value for value, _ in counted if value is not None]
    if sum(count for _, count in counted) < SAMPLE:
        return
    patterns = [f"%{'%'.join(re.findall('[a-z0-9]', text.lower()))}%"]
    if days := moments(text):
        orders = ("{0.year}%{0.month}%{0.day}%", "%{0.day}%{0.year}%")
        patterns = [order.format(moment) for moment in days for order in orders]
    plain = prober.query.engine.like_ignores_case  # It is quicker with no cast.
    like, value = (exp.Like, exp.column("_value")) if plain else (exp.ILike, exp.cast("_value", "text"))
    resembles = exp.or_(*(like(this=value.copy(), expression=exp.Literal.string(p)) for p in patterns))
    rest = exp.select(as_text).distinct().from_(stored.subquery("_all")).where(resembles)
    yield [value for (value,) in prober.rows(scope, rest, SAMPLE)]


def _hint(prober: Prober, subject: exp.Expr, text: str, seen: list[str]) -> str:
    field = prober.query.field(subject)
    if elsewhere := [value for value in prober.values.like(text) if value.field != field]:
        return f" `{elsewhere[0].field}` holds {_quoted([elsewhere[0].text])}."
    near = process.extract(text, seen, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=70)
    nearest = f" Nearest: {_quoted([value for value, *_ in near[:3]])}." if near else ""
    held = _quoted(sorted(set(seen))) if len(seen) < _LONGEST_LIST else ""
    return nearest + f" It holds only {held}." * (0 < len(held) <= _LONGEST_LIST)


def _quoted(values: list[str]) -> str:
    return ", ".join(exp.Literal.string(value[:80]).sql() for value in values)
