"""Find the tests in a test file."""

import ast
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef


def callee(node: ast.AST) -> str:
    """The last name of what a call calls: `raises` for `pytest.raises(...)`."""
    if not isinstance(node, ast.Call):
        return ""
    return getattr(node.func, "attr", None) or getattr(node.func, "id", "")


def is_assertion(node: ast.AST) -> bool:
    """Whether a statement is one test: an assert, or one of the other ways in which people write one."""
    match node:
        case ast.Assert():
            return True
        case ast.Expr(value=call):
            return callee(call).startswith("assert") or callee(call) in ("raises", "fail")
        case ast.With(items=items):
            return any(callee(item.context_expr).startswith(("assert", "raises", "warns")) for item in items)
        case ast.Try(handlers=[_, *_]):
            return any(_always_fails(inner) or is_assertion(inner) for inner in _below(node))
        case ast.If(body=[*_, last]):
            return _always_fails(last) and not _is_main_block(node)
    return False


def _always_fails(node: ast.AST) -> bool:
    match node:
        case ast.Raise() | ast.Assert(test=ast.Constant(value=False | 0)):
            return True
        case ast.Expr(value=ast.Call(args=[ast.Constant(value=status)]) as call) if callee(call) == "exit":
            return bool(status)
        case ast.Expr(value=call):
            return callee(call) == "fail"
    return False


def unmask(tree: ast.Module) -> None:
    """Mend tests that cannot fail: `assert (ok, "why")`, and `try: assert ok` whose handler only prints."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple) and len(node.test.elts) == 2:
            node.test, node.msg = node.test.elts
        if isinstance(node, ast.Try) and _only_reports(node):
            node.handlers, node.body, node.orelse = [], node.body + node.orelse, []
            node.finalbody = node.finalbody or [ast.copy_location(ast.Pass(), node)]


def _only_reports(node: ast.Try) -> bool:
    caught = {ast.unparse(handler.type) if handler.type else "Exception" for handler in node.handlers}
    tried = [inner for statement in node.body + node.orelse for inner in ast.walk(statement)]
    handling = [inner for handler in node.handlers for inner in ast.walk(handler)]
    return (
        caught <= {"AssertionError", "Exception", "BaseException"}
        and any(map(is_assertion, tried))
        and not any(map(_always_fails, tried))
        and all(_always_fails(inner) for inner in handling if is_assertion(inner))
    )


def uncalled_check(tree: ast.Module) -> bool:
    """Whether the file keeps assertions in a `check` function that it never calls."""
    named = any(isinstance(node, ast.Name) and node.id == "check" for node in ast.walk(tree))
    checks = [node for node in tree.body if isinstance(node, Function) and node.name == "check"]
    return not named and any(map(_asserts, checks))


def collected_tests(tree: ast.Module) -> list[str]:
    """The tests for pytest to run. One that the file itself calls with arguments is part of its script."""
    driven = {callee(node) for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args}
    names = []
    for node in _outside_functions(tree):
        if isinstance(node, Function) and node.name.startswith("test") and node.name not in driven:
            names.append(node.name)
        elif isinstance(node, ast.ClassDef) and (node.name.startswith("Test") or _asserts(node) or node.bases):
            methods = [method.name for method in node.body if isinstance(method, Function)]
            names += [f"{node.name}.{name}" for name in methods if name.startswith(("test", "runTest"))]
    return names


def script_tests(tree: ast.Module, collected: list[str]) -> list[str]:
    """The keys of the assertions that run when the file does."""

    def search(node: ast.AST) -> Iterator[str]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt) and is_assertion(child):
                yield key(child)
            elif not (collected and isinstance(child, Function | ast.ClassDef)):
                yield from search(child)

    return list(search(tree))


def key(statement: ast.stmt) -> str:
    return f"{statement.lineno}:{statement.col_offset}"


def drop_runners(tree: ast.Module, collected: list[str]) -> None:
    """Remove what would run the collected tests a second time, such as `unittest.main()`."""
    if not collected:
        return
    asserting = {
        node.name for node in tree.body if isinstance(node, Function) and node.name not in collected and _asserts(node)
    }

    def is_runner(statement: ast.stmt) -> bool:
        if _is_main_block(statement):
            return not any(is_assertion(node) or callee(node) in asserting for node in _below(statement))
        return isinstance(statement, ast.Expr | ast.Raise) and any(
            callee(node) in collected or ast.unparse(node.func) in ("unittest.main", "pytest.main")
            for node in ast.walk(statement)
            if isinstance(node, ast.Call)
        )

    blocks: list[ast.Module | ast.If] = [tree, *(node for node in tree.body if isinstance(node, ast.If))]
    for block in blocks:
        block.body = [ast.copy_location(ast.Pass(), line) if is_runner(line) else line for line in block.body]


def _is_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "'__main__'" in ast.unparse(node.test)


def _asserts(node: ast.AST) -> bool:
    return any(map(is_assertion, _below(node)))


def _below(node: ast.AST) -> list[ast.AST]:
    return list(ast.walk(node))[1:]


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Function | ast.expr):
            yield from (inner for inner in _outside_functions(child) if not _is_method(inner, child))


def _is_method(node: ast.AST, owner: ast.AST) -> bool:
    return isinstance(node, Function) and isinstance(owner, ast.ClassDef)
