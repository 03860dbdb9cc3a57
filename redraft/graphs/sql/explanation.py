"""A query in plain English. It is written from the parsed query, so it says what the query does."""

from sqlglot import exp

_OPERATORS: dict[type[exp.Expr], str] = {
    exp.EQ: "is",
    exp.NEQ: "is not",
    exp.GT: "is above",
    exp.GTE: "is at least",
    exp.LT: "is below",
    exp.LTE: "is at most",
    exp.And: "and",
    exp.Or: "or",
    exp.Add: "plus",
    exp.Sub: "minus",
    exp.Mul: "times",
    exp.Div: "divided by",
}
_AGGREGATES: dict[type[exp.Expr], str] = {
    exp.Sum: "the total of",
    exp.Avg: "the average of",
    exp.Min: "the lowest",
    exp.Max: "the highest",
    exp.Count: "the number of values of",
}
_SETS = {exp.Union: "together with", exp.Intersect: "keeping only what is also in", exp.Except: "leaving out"}
_KEPT = {
    "LEFT": "rows with no match in it",
    "RIGHT": "its rows with no match",
    "FULL": "unmatched rows of both",
}
_WORDED = {"expressions", "distinct", "from_", "joins", "where", "group", "having", "order", "limit", "with_"}


def explain(query: exp.Query, dialect: str) -> str:
    """Whatever has no wording here is quoted as SQL, never left out."""
    return f"Shows {_Wording(dialect).query(query)}."


class _Wording:
    def __init__(self, dialect: str) -> None:
        self._dialect = dialect

    def query(self, node: exp.Expr) -> str:
        if isinstance(node, exp.SetOperation):
            repeats = "" if node.args.get("distinct") else ", repeats included"
            parts = [f"({self.query(node.left)}), {_SETS[type(node)]} ({self.query(node.right)}){repeats}"]
        elif isinstance(node, exp.Select):
            parts = self._select(node)
        elif isinstance(node, exp.Subquery):
            parts = [self.query(node.this)]
        else:
            return self._sql(node)
        if order := node.args.get("order"):
            keys = (self.value(key.this) + " (descending)" * bool(key.args.get("desc")) for key in order.expressions)
            parts.append(f"sorted by {', then '.join(keys)}")
        if limit := node.args.get("limit"):
            parts.append(f"limited to {self.value(limit.expression)}" if limit.expression else self._sql(limit))
        others = _WORDED | {"this", "expression", "alias"}
        parts += [f"with {self._sql(child)}" for child in node.iter_expressions() if child.arg_key not in others]
        if ctes := node.args.get("with_"):
            parts += [f"where {cte.alias} stands for ({self.query(cte.this)})" for cte in ctes.expressions]
        return ", ".join(parts)

    def _select(self, select: exp.Select) -> list[str]:
        parts = [self._list(select.expressions)]
        if source := select.args.get("from_"):
            parts[0] += f" from {self._source(source.this)}"
        parts += map(self._join, select.args.get("joins") or ())
        if where := select.args.get("where"):
            parts.append(f"for rows where {self.value(where.this)}")
        if group := select.args.get("group"):
            parts.append(f"for each {self._list(group.expressions)}" if group.expressions else self._sql(group))
        if having := select.args.get("having"):
            parts.append(f"keeping groups where {self.value(having.this)}")
        if distinct := select.args.get("distinct"):
            parts.append(self._sql(distinct) if distinct.args.get("on") else "without repeats")
        return parts

    def _join(self, join: exp.Join) -> str:
        if join.method or join.kind in ("SEMI", "ANTI"):
            return f"with {self._sql(join)}"
        on = join.args.get("on")
        text = f"combined with {self._source(join.this)}"
        if on and on != exp.true():
            text = f"matched to {self._source(join.this)} where {self.value(on)}"
        if using := join.args.get("using"):
            text = f"matched to {self._source(join.this)} by {' and '.join(column.name for column in using)}"
        return f"{text} (keeping {_KEPT[join.side]})" if join.side else text

    def _source(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Table) and node.name and not node.args.get("pivots") and not node.args.get("joins"):
            text = ".".join(part.name for part in node.parts)
        elif isinstance(node, exp.Subquery):
            text = f"({self.query(node)})"
        else:
            return self._sql(node)
        return f"{text} ({node.alias})" if node.alias else text

    def value(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Alias):
            return f"{self.value(node.this)} (as {node.alias})"
        if isinstance(node, exp.Star) and not any(node.args.values()):
            return "every column"
        clause = node.parent.parent if isinstance(node.parent, exp.Ordered) else node.parent
        if node.is_int and isinstance(clause, exp.Group | exp.Order) and isinstance(clause.parent, exp.Query):
            return self._output(clause.parent, int(node.to_py()))
        if isinstance(node, exp.Column | exp.Literal | exp.Null | exp.Boolean):
            return self._sql(node).strip("`")
        if isinstance(node, exp.Paren):
            return f"({self.value(node.this)})"
        if isinstance(node, exp.Query):
            return f"({self.query(node)})"
        if type(node) in _OPERATORS:
            return f"{self.value(node.this)} {_OPERATORS[type(node)]} {self.value(node.expression)}"
        if type(node) in _AGGREGATES and node.this and not node.expressions:
            return self._aggregate(node)
        if isinstance(node, exp.Round) and (places := node.args.get("decimals")):
            return f"{self.value(node.this)} rounded to {self.value(places)} places"
        negated = isinstance(node, exp.Not)
        test = node.this if negated else node
        return self._test(test, "not " * (negated ^ bool(test.args.get("negate")))) or self._sql(node)

    def _output(self, query: exp.Query, position: int) -> str:
        if query.is_star or not 0 < position <= len(query.selects):
            return f"column {position}"
        return query.selects[position - 1].alias or self.value(query.selects[position - 1])

    def _aggregate(self, call: exp.Expr) -> str:
        if isinstance(call.this, exp.Star):
            return "the number of rows"
        if isinstance(call.this, exp.Distinct):
            return f"{_AGGREGATES[type(call)].removesuffix(' values of')} different {self._list(call.this.expressions)}"
        value = self.value(call.this)
        return f"{_AGGREGATES[type(call)]} {f'({value})' if isinstance(call.this, exp.Binary) else value}"

    def _test(self, test: exp.Expr, negation: str) -> str:
        if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null):
            return f"{self.value(test.this)} is {negation}missing"
        if isinstance(test, exp.Like):
            return f"{self.value(test.this)} is {negation}like {self.value(test.expression)}"
        if isinstance(test, exp.Between) and not test.args.get("symmetric"):
            return f"{self.value(test.this)} is {negation}between {self._list([test.args['low'], test.args['high']])}"
        if isinstance(test, exp.In) and (among := test.expressions or [test.args.get("query")])[0]:
            return f"{self.value(test.this)} is {negation}among {self._list(among)}"
        if isinstance(test, exp.Exists):
            return f"there is {'no' if negation else 'a'} row in {self.value(test.this)}"
        return ""

    def _list(self, nodes: list[exp.Expr]) -> str:
        *first, last = [self.value(node) for node in nodes] or ["nothing"]
        return f"{', '.join(first)} and {last}" if first else last

    def _sql(self, node: exp.Expr) -> str:
        return f"`{node.sql(self._dialect, comments=False).strip()}`"
