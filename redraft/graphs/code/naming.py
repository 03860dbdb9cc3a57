"""Mends a draft whose function has another name than the one that the tests call."""

import ast
import builtins
import re

from rapidfuzz import fuzz

from redraft.graphs.code.syntax import normalise, parse


def renamed(draft: str, tests: str) -> str | None:
    """None unless the tests call exactly one name that nothing defines."""
    try:
        solution, calls = parse(draft), parse(tests)
    except SyntaxError:
        return None
    called = {n.func.id for n in ast.walk(calls) if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
    missing = called - _bound(calls) - _bound(solution) - vars(builtins).keys()
    unused = [node.name for node in solution.body if isinstance(node, ast.FunctionDef) and node.name not in called]
    if len(missing) != 1 or not unused:
        return None
    (wanted,) = missing
    name = max(reversed(unused), key=lambda name: fuzz.ratio(name.lower(), wanted.lower()))
    return re.sub(rf"(?<![\w.]){name}(?=\()", wanted, normalise(draft))


def _bound(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name)
            case ast.alias():
                names.add(node.asname or node.name)
    return names
