"""An aggregate that a join inflates. The proof is one stored row that enters one group twice."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, walk_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.probes.prober import SAMPLE, Prober
from redraft.graphs.sql.probes.row_identity import by_source, cannot_repeat, has_join, identify, value_columns
from redraft.graphs.sql.query import shown
from redraft.graphs.sql.words import words
from redraft.state.findings import Finding

_TOTALS = ("sum", "total")
_WEIGHTED = ("avg", "median", "stddev", "stddev_pop", "stddev_samp", "variance", "variance_pop")


@dataclass(frozen=True)
class Repeats:
    table: str
    joined: int
    distinct: int
    most: int
    groups: int
    sampled: bool

    def __str__(self) -> str:
        rows = f"{'the first ' * self.sampled}{self.joined:,} joined rows"
        return f"{rows} hold only {self.distinct:,} rows of `{self.table}`, one of them {self.most:,} times"


def fan_out(prober: Prober, scope: Scope) -> Iterator[Finding]:
    joined = has_join(scope)
    for call in filter(clauses.is_aggregate, walk_in_scope(scope.expression)):
        name = (call.name if isinstance(call, exp.Anonymous) else call.sql_name()).lower()  # type: ignore[attr-defined]
        argument = call.expressions[0] if isinstance(call, exp.Anonymous) else call.this
        if name not in ("count", *_TOTALS, *_WEIGHTED):
            continue
        if clauses.window_of(call) and clauses.is_grouped(scope.expression):
            continue
        if isinstance(argument, exp.Distinct):
            if name != "count":
                yield from _distinct_values(prober, scope, call, argument.expressions[0])
        elif not joined:
            continue
        elif argument and (columns := value_columns(argument)):
            yield from _inflated(prober, scope, call, name, argument, by_source(scope, columns))
        elif name == "count" or name in _TOTALS:
            yield from _counted_rows(prober, scope, call)


def _inflated(
    prober: Prober, scope: Scope, call: exp.Expr, name: str, value: exp.Expr, sources: dict[str, list[str]]
) -> Iterator[Finding]:
    counts: exp.Expr = exp.paren(value).is_(exp.null()).not_()
    if name in _TOTALS and value.find(exp.Case, exp.If, exp.Coalesce):
        counts = exp.NEQ(this=exp.paren(value), expression=exp.Literal.number(0))
    repeats = _repeats(prober, scope, call, sources, counts) if sources else None
    # With one row to a group, an average is unchanged, and a count is a way to count the row's matches.
    if not repeats or (name not in _TOTALS and repeats.distinct == repeats.groups):
        return
    fix = "Aggregate each table in its own subquery before joining, or filter with EXISTS instead of a join."
    if name == "count":
        fix = f"Use COUNT(DISTINCT key) to count rows of `{repeats.table}`, or COUNT(*) to count the matches."
    issue = f"`{shown(call)}` is inflated, because a join repeats rows of `{repeats.table}`: {repeats}."
    yield Finding(issue, fix, shown(call), kind="fan_out", subject=shown(call), disputable=True)


def _counted_rows(prober: Prober, scope: Scope, call: exp.Expr) -> Iterator[Finding]:
    """COUNT(*) is sound when some table is not repeated. Whether that is the table asked for is a guess."""
    sources = list(scope.selected_sources)
    if len(sources) < 2 or any(clauses.is_function(scope, alias) for alias in sources):
        return
    names = {alias: prober.name(scope, alias) for alias in sources}
    fix = "Use COUNT(DISTINCT key) of the table to be counted, or count in a subquery before joining."
    # Pairs are the point of a self-join or a CROSS JOIN.
    pairs = len(set(names.values())) < len(names) or any(j.kind == "CROSS" for j in clauses.joins(scope.expression))
    sound = pairs or any(cannot_repeat(prober, scope, [alias], ask_data=False) for alias in sources)
    if not sound and all(_repeats(prober, scope, call, {alias: []}) for alias in sources):
        issue = (
            f"`{shown(call)}` counts combinations, because the join repeats the rows of every table: "
            f"{_repeats(prober, scope, call, {sources[0]: []})}."
        )
        yield Finding(issue, fix, shown(call), kind="fan_out", subject=shown(call), disputable=True)
        return
    asked = f" {' '.join(words(prober.question))} "
    for alias, name in names.items():
        noun = " ".join(words(name))
        if any(f" {lead} {noun} " in asked for lead in ("how many", "number of", "count of", "count the")):
            repeats = _repeats(prober, scope, call, {alias: []})
            if repeats and repeats.distinct > repeats.groups:
                issue = f"The question counts `{name}`, but `{shown(call)}` counts joined rows: {repeats}."
                yield Finding(issue, fix, shown(call), "advisory", "fan_out", shown(call))


def _distinct_values(prober: Prober, scope: Scope, call: exp.Expr, value: exp.Expr) -> Iterator[Finding]:
    """SUM(DISTINCT x) is the usual wrong cure for a fan-out."""
    if not (sources := by_source(scope, value_columns(value))):
        return
    rows, table, groups, identity = _identified_rows(prober, scope, call, sources)
    rows = rows.select(exp.alias_(value, "_value")).where(exp.paren(value).is_(exp.null()).not_())
    once = exp.select(*groups, *identity, "_value").distinct().from_(rows.limit(SAMPLE).subquery("_rows"))
    equal = exp.select("COUNT(*)").from_(once.subquery("_once")).group_by(*groups, "_value").having("COUNT(*) > 1")
    if found := prober.witness(scope, equal):
        issue = f"`{shown(call)}` takes {found[0]:,} different rows of `{table}` as one, since their values are equal."
        kind, fix = "distinct_values", "Drop DISTINCT."
        if has_join(scope):
            kind, fix = "fan_out", "Drop DISTINCT, and aggregate each table in its own subquery before joining."
        yield Finding(issue, fix, shown(call), kind=kind, subject=shown(call), disputable=True)


def _repeats(
    prober: Prober,
    scope: Scope,
    call: exp.Expr,
    sources: dict[str, list[str]],
    counts: exp.Expr | None = None,
) -> Repeats | None:
    """From cheap to dear: declared keys, a sample of the join, the data's own keys, the whole join."""
    if cannot_repeat(prober, scope, sources, ask_data=False):
        return None
    rows, table, groups, identity = _identified_rows(prober, scope, call, sources)
    rows = rows.where(counts) if counts else rows
    for sampled in (True, False):
        joined = (rows.limit(SAMPLE) if sampled else rows).subquery("_rows")
        each = exp.select(*groups, "COUNT(*) AS _n").from_(joined).group_by(*groups, *identity).subquery("_each")
        group = exp.select("SUM(_n) AS _all", "COUNT(*) AS _rows", "MAX(_n) AS _most").from_(each).group_by(*groups)
        total = exp.select("SUM(_all)", "SUM(_rows)", "MAX(_most)", "COUNT(*)").from_(group.subquery("_group"))
        # For a correlated subquery, look only for an outer row that has repeats.
        correlated = bool(clauses.aliases(total))
        found = prober.witness(scope, total.having("MAX(_most) > 1") if correlated else total)
        size, distinct, most, count = (int(number or 0) for number in found or (0, 0, 0, 0))
        if most > 1:
            return Repeats(table, size, distinct, most, count, sampled and size == SAMPLE)
        if size < SAMPLE or cannot_repeat(prober, scope, sources, ask_data=True):
            break
    return None


def _identified_rows(
    prober: Prober, scope: Scope, call: exp.Expr, sources: dict[str, list[str]]
) -> tuple[exp.Select, str, list[str], list[str]]:
    """The rows that an aggregate reads, their table, and the columns that give each row's group and identity."""
    rows = clauses.ungrouped(scope.expression)
    keys = [key for alias, used in sources.items() for key in identify(prober, scope, rows, alias, used)]
    window = clauses.window_of(call)
    by = clauses.partition_keys(window) if window else clauses.group_keys(scope.expression)
    groups, identity = clauses.named("_group", by), clauses.named("_id", [key for _, key in keys])
    # An outer join's empty side is no row at all.
    rows = rows.select(*groups.values(), *identity.values()).where(
        exp.or_(*(k.is_(exp.null()).not_() for _, k in keys))
    )
    if isinstance(call.parent, exp.Filter):
        rows = rows.where(call.parent.expression.this.copy())
    return rows, " with ".join(dict.fromkeys(table for table, _ in keys)), list(groups), list(identity)
