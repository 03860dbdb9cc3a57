"""Tables that are joined on nothing, or on columns that have nothing to do with each other."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from redraft.graphs.sql import clauses
from redraft.graphs.sql.catalog import Catalog, Field, Link, Table
from redraft.graphs.sql.probes.prober import Prober
from redraft.graphs.sql.query import shown
from redraft.graphs.sql.values import table_node
from redraft.graphs.sql.words import words
from redraft.state.findings import Finding, Severity

_SAMPLED_KEYS = 1000

Doubt = tuple[Severity, str]


def missing_join(prober: Prober, scope: Scope) -> Iterator[Finding]:
    islands = _islands(scope)
    if len(islands) < 2 or _measures_each_apart(scope, islands):
        return
    for first, second in product(islands, islands):
        if first >= second:
            continue
        tables = [[t for alias in side if (t := prober.query.table(scope, alias))] for side in (first, second)]
        paths = [prober.query.catalog.path(table, tables[1]) for table in tables[0]]
        path = min(filter(None, paths), key=len, default=[])
        # One row of settings or totals may be paired with anything. One customer may not be with every order.
        sizes = [max(_size(prober, scope, a, filtered=not path) for a in side) for side in (first, second)]
        if min(sizes) > 1:
            left, right = prober.name(scope, first[0]), prober.name(scope, second[0])
            counts = " × ".join("1,000+" if size == _SAMPLED_KEYS else str(size) for size in sizes)
            issue = f"Nothing joins `{left}` to `{right}`, so every row pairs with every row ({counts})."
            fix = f"{_join_on(path)} If every pair is meant, write CROSS JOIN."
            yield Finding(issue, fix, kind="missing_join", subject=f"{left} {right}", disputable=True)
            return


def _measures_each_apart(scope: Scope, islands: list[list[str]]) -> bool:
    """Pairing every row with every row changes no COUNT(DISTINCT), MIN or MAX of one side."""
    select = scope.expression
    calls = clauses.aggregates(select)
    unaffected = all(isinstance(call, exp.Min | exp.Max) or isinstance(call.this, exp.Distinct) for call in calls)
    sides = [{n for n, island in enumerate(islands) if clauses.aliases(call) & set(island)} for call in calls]
    each_apart = all(len(side) == 1 for side in sides) and len(set().union(*sides)) == len(islands)
    return unaffected and each_apart and not select.args.get("group")


def _islands(scope: Scope) -> list[list[str]]:
    """The sources, in sets that conditions connect."""
    sources = list(scope.selected_sources)
    ties: list[set[str]] = []
    for condition in clauses.conditions(scope.expression):
        for test in condition.walk(prune=lambda node: not isinstance(node, exp.Connector | exp.Not | exp.Paren)):
            if not isinstance(test, exp.Connector | exp.Not | exp.Paren):
                ties.append({alias if alias in sources else "" for alias in clauses.aliases(test)})
    for join in clauses.joins(scope.expression):
        alias = join.alias_or_name
        if alias in sources and (join.kind == "CROSS" or join.method or join.args.get("using")):
            ties.append(set(sources[: sources.index(alias) + 1]))
    for alias in filter(lambda alias: clauses.is_function(scope, alias), sources):
        ties.append({alias, *(clauses.aliases(clauses.source_node(scope.expression, alias)) or sources)})
    islands = [{alias} for alias in sources]
    for tie in ties:
        islands = [i for i in islands if not i & tie] + [tie.union(*(i for i in islands if i & tie))]
    plain = [[a for a in sources if a in island and not clauses.is_function(scope, a)] for island in islands]
    return [island for island in plain if island]


def _size(prober: Prober, scope: Scope, alias: str, *, filtered: bool) -> int:
    rows = clauses.alone(scope.expression, alias, "1 AS _one", filtered=filtered).limit(_SAMPLED_KEYS)
    found = prober.witness(scope, exp.select("COUNT(*)").from_(rows.subquery("_rows")))
    return int(found[0]) if found else 0


def unrelated_join(prober: Prober, scope: Scope) -> Iterator[Finding]:
    catalog = prober.query.catalog
    between: dict[frozenset[str], list[tuple[exp.Expr, Field, Field]]] = defaultdict(list)
    for test in clauses.conditions(scope.expression):
        if isinstance(test, exp.EQ) and len(pair := frozenset(clauses.aliases(test))) == 2:
            left, right = _field(prober, test.left), _field(prober, test.right)
            if left and right:
                between[pair].append((test, left, right))
    groups = list(between.values())
    for test in find_all_in_scope(scope.expression, exp.In):  # IN (SELECT ...) is a join too.
        if isinstance(listed := test.args.get("query") and test.args["query"].unnest(), exp.Select):
            left, right = _field(prober, test.this), _field(prober, listed.selects[0].unalias())
            if left and right:
                groups.append([(test, left, right)])
    for tests in groups:
        # Beside a sound join, another equality is a filter.
        if not any(_related(catalog, left, right) for _, left, right in tests):
            for test, left, right in tests:
                yield from _judge(prober, scope, test, left, right)


def _field(prober: Prober, node: exp.Expr) -> Field | None:
    while isinstance(node, exp.Lower | exp.Upper | exp.Trim) or (isinstance(node, exp.Cast) and node.is_type("text")):
        node = node.this
    return prober.query.field(node)


def _related(catalog: Catalog, left: Field, right: Field) -> bool:
    if catalog.keys_behind(left) & catalog.keys_behind(right):
        return True
    name = words(left.column.name)
    both_declared = _refers(catalog, left, declared=True) and _refers(catalog, right, declared=True)
    return name == words(right.column.name) and len(name) > 1 and not both_declared


def _judge(prober: Prober, scope: Scope, test: exp.Expr, left: Field, right: Field) -> Iterator[Finding]:
    catalog = prober.query.catalog
    path = catalog.path(left.table, [right.table])
    if left.table is right.table:
        path = [link for link in catalog.links[left.table] if link.tables == (left.table, left.table)]
    doubt = _different_keys(catalog, left, right, linked=bool(path))
    # A function such as LOWER may make values meet that differ as they are stored.
    plain = not test.find(exp.Lower, exp.Upper, exp.Trim, exp.Cast)
    if plain and not doubt:
        doubt = _different_values(prober, scope, left, right, linked=bool(path))
    if doubt:
        severity, reason = doubt
        issue = f"`{shown(test)}` joins unrelated columns: {reason}."
        yield Finding(issue, _join_on(path), shown(test), severity, "unrelated_join", shown(test), disputable=True)


def _different_keys(catalog: Catalog, left: Field, right: Field, *, linked: bool) -> Doubt | None:
    """Small numbers overlap by chance, so between two keys only the schema can tell."""
    first, second = _entity(catalog, left), _entity(catalog, right)
    if not first or not second:
        return None
    if set(words(first.name)) & set(words(second.name)) and not catalog.path(first, [second], longest=1):
        return None  # `orders` and `orders_archive` may well share their keys.
    reason = f"one identifies `{first}` and the other `{second}`"
    if linked and (_refers(catalog, left, declared=True) or _refers(catalog, right, declared=True)):
        return "blocking", reason
    if _names_a_role(catalog, left) or _names_a_role(catalog, right):
        return None
    # With no other way between them, `users.id = profiles.id` may be one thing split over two tables.
    both_named = all(len(words(end.column.name)) > 1 for end in (left, right))
    return "blocking" if linked or both_named else "advisory", reason


def _different_values(prober: Prober, scope: Scope, left: Field, right: Field, *, linked: bool) -> Doubt | None:
    keys = [end for end in (left, right) if _entity(prober.query.catalog, end)]
    if keys == [left]:
        left, right = right, left
    total, shared = _overlap(prober, scope, left, right)
    if not total or shared * 2 > total or (shared and not keys):
        return None
    if shared and not linked and (back := _overlap(prober, scope, right, left))[1] * 2 > back[0]:
        return None  # A lookup table that covers only some of the values.
    # Two lists of one sort of thing may have nothing in common, and finding that out is a fair question.
    alike = words(left.column.name)[-1:] == words(right.column.name)[-1:]
    unproven = (alike and not keys) or (not linked and (shared or alike))
    reason = f"{shared} of {total} sampled values of `{left}` occur in `{right}`"
    return "advisory" if unproven else "blocking", reason


def _refers(catalog: Catalog, field: Field, *, declared: bool) -> bool:
    links = catalog.links[field.table]
    return any(child == field for link in links if link.declared == declared for child, _ in link.pairs)


def _entity(catalog: Catalog, field: Field) -> Table | None:
    """The table whose rows a key column identifies. The `id` of a view could be any table's."""
    keys = catalog.keys_behind(field)
    for key in sorted(keys, key=lambda key: (len(catalog.keys_behind(key)), str(key))):
        referred = any(parent == key for link in catalog.links[key.table] for _, parent in link.pairs)
        own = key.table.primary_key == (key.column.name,) or key.column.name.lower() == "id"
        if key.table.row_id and (referred or own):
            return key.table
    return None


def _names_a_role(catalog: Catalog, field: Field) -> bool:
    """`managers.employee_no` is its table's key, yet may well be another table's key too."""
    own = {"id", "code", "key", "no", "number", *words(field.table.name)}
    return not set(words(field.column.name)) <= own and not _refers(catalog, field, declared=False)


def _overlap(prober: Prober, scope: Scope, left: Field, right: Field) -> tuple[int, int]:
    """How many values were sampled from `left`, and how many of those `right` holds."""
    mine, theirs = (exp.column(field.column.name, quoted=True) for field in (left, right))
    first = exp.select(mine.as_("_key")).from_(table_node(left.table)).where(mine.is_(exp.null()).not_())
    sample = exp.select("_key").distinct().from_(first.limit(_SAMPLED_KEYS).subquery("_first"))
    other = exp.select("1").from_(table_node(right.table)).where(theirs.is_(exp.null()).not_())
    shared = other.select(exp.Count(this=exp.Distinct(expressions=[theirs])), append=False)
    counts = exp.select(
        exp.select("COUNT(*)").from_(sample.subquery("_sample")).subquery(),
        shared.where(theirs.isin(query=sample)).subquery(),
    )
    found = prober.witness(scope, counts.where(exp.Exists(this=other)))
    return (int(found[0]), int(found[1])) if found else (0, 0)


def _join_on(path: list[Link]) -> str:
    if not path:
        return "Join on columns that hold the same thing."
    return f"Join on {', then '.join(f'`{link}`' for link in path)}."
