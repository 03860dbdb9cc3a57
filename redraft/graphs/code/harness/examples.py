"""Run the `>>>` examples of a task.

People write these by hand, so a value matches when it equals the one shown, however it is quoted or spaced.
"""

import ast
import contextlib
import io
import re
from typing import Any

from .failures import TESTS_FILE, Failure, explain, shorten, show
from .instrument import instrument
from .recorder import Recorder

Example = tuple[str, str]
"""The source, and the output that the task shows for it."""


def keys(examples: list[Example]) -> list[str]:
    return [str(at) for at, (_, want) in enumerate(examples) if want]


def run(examples: list[Example], task: str, namespace: dict[str, Any], recorder: Recorder) -> None:
    may_print = bool(re.search(r"print|display|stdout|echo|console|\b(outputs|shows|writes)\b", task, re.I))
    for at, (source, want) in enumerate(examples):
        if want:
            recorder.asserted = True
            recorder.start(str(at), f">>> {source}")
        if failure := _try(source, want, namespace, recorder, may_print):
            recorder.fail(failure if want else failure._replace(message=f"`{shorten(source)}` {failure.message}"))
        if want:
            recorder.end()


def _try(source: str, want: str, namespace: dict[str, Any], recorder: Recorder, may_print: bool) -> Failure | None:
    expects_error = re.search(r"\A(?:Traceback .*?^)?([\w.]*[A-Z]\w*)(?::[ ]?(.*))?\Z", want, re.S | re.M)
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            value = recorder.screen(_evaluate(source, namespace, recorder))
    except BaseException as error:
        if expects_error and _is_error(error, *expects_error.groups("")):
            return None
        failure = explain(error, None, {})
        return failure._replace(message=f"expected {_brief(want)}, but {failure.message}") if want else failure
    output = printed.getvalue() + ("" if value is None else repr(value))
    if value is None and output and not may_print and _is_value(want):
        return Failure("wrong_result", f"expected {_brief(want)}, got None: return the result, don't print it")
    if not want or _reads_as(want, output) or _equals(want, value):
        return None
    if value is not None and _reads_as(want, repr(value)):
        return None
    got = shorten(output.strip()) if value is None and output else show(value)
    return Failure("wrong_result", f"expected {_brief(want)}, got {got}")


def _evaluate(source: str, namespace: dict[str, Any], recorder: Recorder) -> Any:
    tree = instrument(ast.parse(source), recorder.sites)
    last = tree.body[-1]
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, TESTS_FILE, "exec"), namespace)
    if isinstance(last, ast.Expr):
        namespace["_"] = eval(compile(ast.Expression(last.value), TESTS_FILE, "eval"), namespace)
        return namespace["_"]
    return None


def _is_error(error: BaseException, name: str, message: str) -> bool:
    names = [base.__name__ for base in type(error).__mro__]
    return name.rpartition(".")[2] in names and (not message or _reads_as(message, str(error)))


def _reads_as(want: str, got: str) -> bool:
    """Compare as doctest does with ELLIPSIS, ignoring space at the ends of lines."""
    want, got = ("\n".join(map(str.rstrip, text.strip().splitlines())) for text in (want, got))
    pattern = ".*".join(map(re.escape, want.replace("<BLANKLINE>", "").split("...")))
    return re.fullmatch(pattern, got, re.S) is not None


def _is_value(want: str) -> bool:
    try:
        return ast.literal_eval(want) is not None
    except Exception:
        return False


def _equals(want: str, value: Any) -> bool:
    try:
        expected = ast.literal_eval(want)
        return isinstance(expected, bool) == (type(value).__name__ == "bool") and bool(value == expected)
    except Exception:
        return False


def _brief(want: str) -> str:
    return shorten(want.rpartition("\n")[2] if want.startswith("Traceback") else want)
