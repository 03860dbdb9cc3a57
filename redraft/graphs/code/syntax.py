"""Is it Python, and is it more than a placeholder?"""

import ast
import threading
import warnings

from redraft.errors import InputError
from redraft.state.findings import CheckResult, Finding

_WARNING_FILTERS = threading.Lock()


def check_syntax(draft: str) -> CheckResult:
    try:
        tree = parse(draft)
    except SyntaxError as error:
        line = error.lineno or 1
        issue = f"Line {line} is not valid Python: {error.msg}"
        fix = "Reply with complete, valid Python."
        return CheckResult([Finding(issue, fix, source_line(draft, line), kind="syntax_error")])
    if all(map(_is_placeholder, tree.body)):
        issue = "The draft is only a placeholder: it has no working code."
        return CheckResult([Finding(issue, "Write the whole solution.", kind="placeholder")])
    return CheckResult()


def parse_tests(source: str, name: str) -> None:
    """Raise `InputError` unless `source`, the text of the file called `name`, is Python."""
    try:
        parse(source)
    except SyntaxError as error:
        raise InputError(f"{name} line {error.lineno or 1} is not valid Python: {error.msg}") from None


def normalise(source: str) -> str:
    """Read source text as Python reads a file."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def source_line(source: str, number: int) -> str:
    return "".join(normalise(source).split("\n")[number - 1 : number]).strip()[:200]


def parse(source: str) -> ast.Module:
    source = normalise(source)
    try:
        with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
            # Only the compiler rejects the likes of `return` outside a function.
            compile(source, "<source>", "exec", dont_inherit=True)
            return ast.parse(source)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "it is nested too deeply") from None


def _is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Import() | ast.Expr(value=ast.Constant() | ast.Name()):
            return True
        case ast.ImportFrom(module=module):  # `from math import gcd` may be the whole answer.
            return module in ("typing", "__future__")
        case ast.Raise(exc=ast.expr() as error):
            return ast.unparse(error).startswith("NotImplementedError")
        case ast.ClassDef(bases=[_, *_], body=body):  # So may `class Missing(KeyError): pass`.
            return any(isinstance(member, ast.FunctionDef) for member in body) and all(map(_is_placeholder, body))
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_placeholder, body))
    return False
