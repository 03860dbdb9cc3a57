"""Finds the functions that a draft declares and does not write."""

import ast
from typing import TypeAlias

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Import() | ast.Expr(value=ast.Constant() | ast.Name()):
            return True
        case ast.ImportFrom(module=module):  # `from math import gcd` may be the whole answer.
            return module in ("typing", "__future__")
        case ast.Raise(exc=ast.expr() as error):
            return ast.unparse(error).startswith("NotImplementedError")
        case ast.ClassDef(bases=[_, *_], body=body):  # So may `class Missing(KeyError): pass`.
            return any(isinstance(member, ast.FunctionDef) for member in body) and all(map(is_placeholder, body))
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(is_placeholder, body))
    return False


def definitions(scope: ast.Module | ast.ClassDef) -> dict[str, Definition]:
    """Functions, classes and methods, by dotted name. As in Python, the last of a name counts."""
    found: dict[str, Definition] = {}
    for name, node in {node.name: node for node in scope.body if isinstance(node, Definition)}.items():
        found[name] = node
        if isinstance(node, ast.ClassDef):
            found |= {f"{name}.{inner}": member for inner, member in definitions(node).items()}
    return found


def stubs(tree: ast.Module) -> dict[str, Definition]:
    """The functions that do nothing, apart from those that are meant to be overridden."""
    found = definitions(tree)
    bases = {name: ast.unparse(ast.Tuple(node.bases)) for name, node in found.items() if isinstance(node, ast.ClassDef)}

    def is_interface(name: str, node: Definition) -> bool:
        owner, _, method = name.rpartition(".")
        marks = f"{ast.unparse(ast.Tuple(node.decorator_list))} {bases.get(owner, '')}"
        overridden = owner and any(owner in listed and f"{heir}.{method}" in found for heir, listed in bases.items())
        return bool(overridden) or any(mark in marks for mark in ("abstract", "overload", "Protocol", ".group"))

    return {
        name: node
        for name, node in found.items()
        if not isinstance(node, ast.ClassDef)
        and is_placeholder(node)
        and not is_interface(name, node)
        and not (node.name.startswith("__") and only_passes(node))
    }


def only_passes(function: Definition) -> bool:
    """`pass` is also how a function that should do nothing is written."""
    return isinstance(function.body[-1], ast.Pass)
