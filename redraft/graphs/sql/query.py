"""A draft, parsed, with each name traced to what it stands for."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from sqlglot import Dialect, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope
from sqlglot.schema import MappingSchema

from redraft.graphs.sql.catalog import Catalog, Field, Table
from redraft.graphs.sql.engines.base import Engine
from redraft.graphs.sql.values import is_secret

# SQLGlot logs a warning for each odd draft. With no handler at all, Python would print them.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

_CROSS = "written as CROSS"
_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock)
_OUTSIDE = re.compile(
    r"pg_(?!typeof$).*|lo_.*|dblink.*|.*_to_xml.*|ts_stat|set_config|current_setting|nextval|setval|load_(extension|file)"
    r"|read_.*|.*_scan|sniff_csv|(read|write)file|getenv|get_lock|query(_table)?|(en|dis)able_.*",
    re.I,
)


class Refused(Exception):
    """The draft is not one query that only reads. The message says why."""


def parse(sql: str, dialect: str) -> exp.Query:
    """The parser's guard. The engines enforce the same, but explain it less well."""
    reader = Dialect.get_or_raise(dialect)
    try:
        tokens = reader.tokenize(sql)
        for token in tokens:
            # SQLGlot reads SQLite's comma as CROSS JOIN. A comment is the one mark that reaches the tree.
            token.comments = [_CROSS] if token.token_type == TokenType.CROSS else []
        statements = [statement for statement in reader.parser().parse(tokens, sql) if statement]
    except ParseError as error:
        near = f" near `{error.errors[0]['highlight']}`" if error.errors else ""
        raise Refused(f"The SQL does not parse{near}.") from None
    except (SqlglotError, RecursionError):
        raise Refused("The SQL does not parse: a quote is left open, or it nests too deeply.") from None
    if len(statements) != 1:
        raise Refused(f"The draft holds {len(statements)} statements.")
    tree = statements[0]
    if isinstance(tree, exp.Pivot):
        raise Refused("A PIVOT must list its values with IN, and stand inside a SELECT: SELECT * FROM (PIVOT ...).")
    if not isinstance(tree, exp.Query) or tree.find(*_WRITES):
        raise Refused("The draft is not a read-only SELECT.")
    for node in tree.find_all(exp.Func, exp.Table):
        name = node.sql_name() if isinstance(node, exp.Func) and type(node) is not exp.Anonymous else node.name
        if re.fullmatch(r"pg_(authid|shadow|user_mappings?)", name, re.I) or (
            isinstance(node, exp.Func) and _OUTSIDE.fullmatch(name)
        ):
            raise Refused(f"`{name.lower()}` reaches beyond the database's tables.")
    return tree


def shown(node: exp.Expr) -> str:
    """A node as the draft has it, before its names were resolved."""
    return str(node.meta.get("shown") or node.sql(comments=False).replace('"', ""))


class Query:
    def __init__(self, sql: str, engine: Engine, catalog: Catalog) -> None:
        self.sql = sql
        self.engine = engine
        self.dialect = dialect = engine.dialect
        self.catalog = catalog
        self.written = parse(sql, dialect)
        self.unknown_tables: list[exp.Table] = []
        self.tables: list[Table] = []
        self.tree = normalize_identifiers(self._marked_copy(), dialect=dialect)
        self.resolved = False
        with suppress(SqlglotError):
            self._resolve()
            self.resolved = True
        self.accidental_strings = list(self._read_quotes_as_sqlite_does()) if self.resolved else []

    @cached_property
    def scopes(self) -> list[Scope]:
        """One for each SELECT, innermost first."""
        found = traverse_scope(self.tree) if self.resolved else []
        return [scope for scope in found if isinstance(scope.expression, exp.Select)]

    def scope_of(self, node: exp.Expr) -> Scope | None:
        select = node if isinstance(node, exp.Select) else node.parent_select
        return next((scope for scope in self.scopes if scope.expression is select), None)

    def owner(self, column: exp.Column) -> Scope | None:
        """The SELECT whose FROM clause supplies the column: its own, or one around it."""
        scope = self.scope_of(column)
        while scope and column.table not in scope.selected_sources:
            scope = scope.parent
        return scope

    def table(self, scope: Scope, alias: str) -> Table | None:
        """The stored table behind an alias. A CTE, a subquery or a function has none."""
        source = scope.sources.get(alias)
        return self.catalog.table(source.name, source.db) if isinstance(source, exp.Table) else None

    def field(self, node: exp.Expr) -> Field | None:
        """The stored column that a column is, followed through CTEs and subqueries."""
        node = node.unnest()
        if not isinstance(node, exp.Column) or not (scope := self.owner(node)):
            return None
        if table := self.table(scope, node.table):
            column = table.column(node.name)
            return Field(table, column) if column else None
        inner = projection(scope.sources[node.table], node.name)
        return self.field(inner) if inner else None

    def secret_columns(self, names: list[str]) -> list[bool]:
        """For each column of the result, whether it may hold a password or the like, under any name."""

        def shows_one(node: exp.Expr) -> bool:
            columns = (c for c in node.find_all(exp.Column) if not c.find_ancestor(exp.Count, exp.Sum, exp.Avg))
            return any(is_secret(field.column.name if (field := self.field(c)) else c.name) for c in columns)

        outputs = self.tree.selects if len(self.tree.selects) == len(names) else [exp.null()] * len(names)
        return [is_secret(name) or shows_one(output) for name, output in zip(names, outputs, strict=True)]

    def _marked_copy(self) -> exp.Query:
        tree = self.written.copy()
        for join in tree.find_all(exp.Join):
            if join.kind == "CROSS" and _CROSS not in (join.comments or ()):
                join.set("kind", None)
        for values in list(tree.find_all(exp.Values)) if self.engine.numbers_values_columns else ():
            _name_columns_as_sqlite_does(values)
        for node in tree.find_all(exp.Column, exp.Func, exp.Predicate, exp.Div, exp.Not, exp.Limit):
            if not isinstance(node, exp.Connector):
                node.meta["shown"] = node.sql(self.dialect, comments=False).strip()
        return tree

    def _resolve(self) -> None:
        schema = MappingSchema(dialect=self.dialect)
        for scope in traverse_scope(self.tree):
            for node in scope.tables:
                if not isinstance(node.this, exp.Identifier) or (not node.db and node.name in scope.cte_sources):
                    continue
                if not (table := self.catalog.table(node.name, node.db)):
                    self.unknown_tables.append(node)
                    continue
                node.set("catalog", None)
                node.set("db", exp.to_identifier(table.schema, quoted=True))
                columns = {exp.to_identifier(c.name, quoted=True).sql(): "unknown" for c in table.columns}
                schema.add_table(exp.table_(table.name, db=table.schema, quoted=True), columns)
                if table not in self.tables:
                    self.tables.append(table)
        self.tree = qualify(
            self.tree,
            dialect=self.dialect,
            schema=schema,
            allow_partial_qualification=True,
            validate_qualify_columns=False,
        )

    def _read_quotes_as_sqlite_does(self) -> Iterator[exp.Literal]:
        """Turn each "name" that names nothing into the string that SQLite takes it for."""
        for column in list(self.tree.find_all(exp.Column)) if self.engine.quoted_names_may_be_text else ():
            start, end = column.this.meta.get("start"), column.this.meta.get("end")
            if column.table or start is None or self.sql[start] != '"' or self._may_be_a_name(column):
                continue
            string = exp.Literal.string(self.sql[start + 1 : end].replace('""', '"'))
            string.meta.update(start=start, end=end, shown=self.sql[start : end + 1])
            column.replace(string)
            yield string

    def _may_be_a_name(self, column: exp.Column) -> bool:
        query = column.find_ancestor(exp.Select, exp.SetOperation)
        if query and column.find_ancestor(exp.Order, exp.Having) and column.name in query.named_selects:
            return True
        # Tables that the catalog lacks (json_each, sqlite_master) have columns that nothing here knows.
        opaque = any(not isinstance(table.this, exp.Identifier) for table in self.tree.find_all(exp.Table))
        return opaque or bool(self.unknown_tables) or column.name in ("rowid", "oid")


def projection(source: exp.Table | Scope, name: str) -> exp.Expr | None:
    """The expression behind a column of a CTE or a subquery."""
    if isinstance(source, Scope) and isinstance(source.expression, exp.Select):
        return next((p.unalias() for p in source.expression.selects if p.alias_or_name == name), None)
    return None


def _name_columns_as_sqlite_does(values: exp.Values) -> None:
    """SQLGlot would make up names for them, which SQLite has no syntax to declare."""
    select = values.parent_select
    if select and select.is_star and isinstance(select.parent, exp.CTE) and not select.args.get("joins"):
        width = len(values.expressions[0].expressions)
        select.set("expressions", [exp.column(f"column{n + 1}") for n in range(width)])
