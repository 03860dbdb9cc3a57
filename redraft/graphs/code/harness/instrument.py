"""Rewrite tests so that the recorder sees each assertion, and each value that is compared."""

import ast
from typing import Any, TypeVar

from .failures import Site
from .layout import Function, callee, is_assertion, key

RECORDER = "__redraft__"

_EQUALITY = ("assertEqual", "assertAlmostEqual", "assertIs", "assertListEqual", "assertDictEqual")
_COMPARING = ("assert", "isclose", "allclose", "array_equal", "approx")
_OPERATIONS = {
    "In": "in",
    "assertIn": "in",
    "NotEq": "!=",
    "assertNotEqual": "!=",
    "Sub": "-",
    "assertAlmostEqual": "-",
}
_Tree = TypeVar("_Tree", bound=ast.AST)


def instrument(tree: _Tree, sites: dict[str, Site]) -> _Tree:
    """Rewrite `tree` in place, and add its assertions to `sites`."""
    _Rewriter(sites).visit(tree)
    return ast.fix_missing_locations(tree)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, sites: dict[str, Site]) -> None:
        self.sites = sites
        self.noted: dict[ast.AST, str] = {}
        self.screened: dict[ast.AST, str] = {}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt) and is_assertion(node):
            self.sites[key(node)] = self.survey(node)
            self.generic_visit(node)
            return _within(_call("assertion", node, key(node)), [node])
        self.mark_operands(node)
        self.generic_visit(node)
        if isinstance(node, Function) and node.name.startswith(("test", "setUp", "runTest")):
            node.body = [_within(_call("body", node), node.body)]
        rewritten = node
        if node in self.noted:
            rewritten = _call("note", node, rewritten, self.noted[node])
        if node in self.screened:
            rewritten = _call("screen", node, rewritten, self.screened[node])
        return rewritten

    def survey(self, statement: ast.stmt) -> Site:
        """Describe an assertion, and mark the values that would explain its failure."""
        text = ast.unparse(statement)
        if not isinstance(statement, ast.Assert | ast.Expr):
            return Site(" ".join(text.split()), expects_assertion="AssertionError" in text.partition("\n")[0])
        test = statement.test if isinstance(statement, ast.Assert) else statement.value
        names = tuple(node.id for node in ast.walk(test) if isinstance(node, ast.Name))
        sides = _actual_and_expected(test)
        calls = [node for node in ast.walk(test) if isinstance(node, ast.Call)]
        for node in sides or calls:
            if node is not getattr(statement, "value", None):
                self.noted[node] = ast.unparse(node)
        if isinstance(statement, ast.Assert):
            text = f"assert {ast.unparse(test)}"
        return Site(text, names=names, sides=tuple(map(ast.unparse, sides)))

    def mark_operands(self, node: ast.AST) -> None:
        """Mark the values whose own methods decide a comparison, each with the operation that it meets."""
        match node:
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
                return
            case ast.Compare(left=left, ops=[op, *_], comparators=rest):
                name, operands = type(op).__name__, [left, *rest]
            case ast.BinOp(op=ast.Sub(), left=left, right=right):
                name, operands = "Sub", [left, right]
            case ast.Call(args=args, keywords=keywords) if callee(node).startswith(_COMPARING):
                name, operands = callee(node), [*args, *(keyword.value for keyword in keywords)]
            case ast.Call(func=ast.Attribute(attr="eq" | "count" | "index", value=owner), args=args):
                name, operands = "Eq", [owner, *args]
            case _:
                return
        for operand in operands:
            if not isinstance(operand, ast.Constant | ast.Starred):
                self.screened[operand] = _OPERATIONS.get(name, "==")


def _actual_and_expected(test: ast.expr) -> list[ast.expr]:
    match test:
        case ast.Compare(left=first, ops=[ast.Eq() | ast.Is()], comparators=[second]):
            sides = [first, second]
        case ast.Call(args=[first, second, *_]) if callee(test) in _EQUALITY:
            sides = [first, second]
        case _:
            return []
    if any(isinstance(side, ast.Starred) for side in sides):
        return []
    return sorted(sides, key=_looks_expected)


def _looks_expected(side: ast.expr) -> bool:
    literal = not any(isinstance(node, ast.Name) for node in ast.walk(side))
    return literal or callee(side) == "approx" or getattr(side, "id", "").startswith(("expected", "want"))


def _call(method: str, at: ast.AST, *arguments: Any) -> ast.expr:
    function = ast.Attribute(ast.Name(RECORDER, ast.Load()), method, ast.Load())
    values = [value if isinstance(value, ast.expr) else ast.Constant(value) for value in arguments]
    return ast.copy_location(ast.Call(function, values, []), at)


def _within(context: ast.expr, body: list[ast.stmt]) -> ast.stmt:
    return ast.copy_location(ast.With([ast.withitem(context)], body), context)
