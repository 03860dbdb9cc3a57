"""Record the calls that tests make to a draft, and make calls that no test does."""

import ast
import contextlib
import dataclasses
import dis
import inspect
import io
import random
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

from .failures import DRAFT_FILE, explain, shorten, show
from .recorder import Recorder

CASES_KEPT = 40
STEPS_KEPT = 20
CASE_CHARS = 2000
CASE_SECONDS = 0.5
ITEMS_READ = 2000
PRINTED_CHARS = 1500
OPAQUE = "<an object>"


class OutOfTime(BaseException):
    pass


def watch(draft: ModuleType) -> dict[int, list[str]]:
    """Start recording. A case is a call of a function, or that of a class and then of its object's methods."""
    cases: dict[int, list[str]] = {}
    objects: list[Any] = []  # Held, so that no id comes twice.
    depth = 0

    def watched(function: Callable[..., Any], owner: str | None, name: str) -> Callable[..., Any]:
        @wraps(function)
        def wrapper(*args: Any, **keywords: Any) -> Any:
            nonlocal depth
            if not depth and len(objects) < CASES_KEPT * STEPS_KEPT:
                objects.append(subject := args[0] if owner else object())
                steps = cases.setdefault(id(subject), [f"{owner}()"] if owner and name != owner else [])
                given = [*map(repr, args[bool(owner) :]), *(f"{key}={value!r}" for key, value in keywords.items())]
                steps.append(f"{name}({', '.join(given)})"[:CASE_CHARS])
            depth += 1
            try:
                return function(*args, **keywords)
            finally:
                depth -= 1

        return wrapper

    for name, value in list(vars(draft).items()):
        if getattr(value, "__module__", None) != draft.__name__:
            continue
        if isinstance(value, type):
            for member, method in list(vars(value).items()):
                if isinstance(method, FunctionType) and (member == "__init__" or not member.startswith("_")):
                    setattr(value, member, watched(method, name, name if member == "__init__" else member))
        elif callable(value):
            vars(draft)[name] = watched(value, None, name)
    return cases


def try_cases(cases: list[list[str]], draft: ModuleType, seconds: float, recorder: Recorder) -> None:
    """Each case runs twice, since a result that varies by itself shows nothing."""
    signal.signal(signal.SIGPROF, _interrupt)
    deadline = time.monotonic() + seconds
    for number, case in enumerate(cases):
        if time.monotonic() > deadline:
            break
        outcome = _outcome(case, draft, seed=0)
        if "error" in outcome or outcome == _outcome(case, draft, seed=1):
            recorder.send("outcome", case=number, **outcome)


def evaluate(code: str, draft: ModuleType, recorder: Recorder) -> None:
    """Run code among the draft's names, and report each expression's value as a prompt would."""
    namespace = dict(vars(draft))
    for statement in ast.parse(code).body:
        text, result = shorten(ast.unparse(statement), 100), ""
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                if not isinstance(statement, ast.Expr):
                    exec(compile(ast.Module([statement], []), "<input>", "exec"), namespace)
                else:
                    value = eval(compile(ast.Expression(statement.value), "<input>", "eval"), namespace)
                    result = "" if value is None and printed.getvalue() else shorten(repr(value), 400)
            except BaseException as error:
                result = _raised(error)
        if said := f"{printed.getvalue()[:PRINTED_CHARS]}{result}".strip():
            recorder.send("said", text=f">>> {text}\n{said}")


def _interrupt(*_: object) -> None:
    raise OutOfTime


def _outcome(case: list[str], draft: ModuleType, seed: int) -> dict[str, Any]:
    random.seed(seed)
    subject: Any = draft
    results = []
    signal.setitimer(signal.ITIMER_PROF, CASE_SECONDS)
    try:
        for step in case:
            name, _, arguments = step.partition("(")
            args, keywords = _arguments(arguments)
            if not hasattr(subject, name):
                return {"error": "absent"}
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                value = getattr(subject, name)(*args, **keywords)
                if inspect.iscoroutine(value):
                    import asyncio

                    value = asyncio.run(value)
                value = list(islice(value, ITEMS_READ)) if isinstance(value, Iterator) else value
            if subject is draft and len(case) > 1:
                subject = value
            elif value is None and (printed.getvalue() or args != _arguments(arguments)[0]):  # Its work is its effect.
                results.append(printed.getvalue().rstrip() or args)
            else:
                results.append(value)
        result = results[0] if len(results) == 1 else results
        return {"value": _plain(result), "shown": show(result)}
    except OutOfTime:
        return {"error": "slow"}
    except BaseException as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        code = frame.f_code
        meant = code.co_filename == DRAFT_FILE and dis.opname[code.co_code[frame.f_lasti]] == "RAISE_VARARGS"
        return {"error": "refused" if meant else "crashed", "shown": _raised(error)}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _arguments(source: str) -> Any:
    return eval(f"(lambda *args, **keywords: (args, keywords))({source}", {})


def _raised(error: BaseException) -> str:
    failure = explain(error, None, {})
    return failure.message + (f" (line {failure.line})" if failure.line else "")


def _plain(value: Any) -> Any:
    """As JSON, without what two right solutions may differ in: the kind of a sequence, or an object's insides."""
    if value is None or isinstance(value, str | bool | float):
        return value
    if isinstance(value, int):
        return value if value.bit_length() < 1000 else hex(value)
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(item) for key, item in islice(value.items(), ITEMS_READ)}
    if isinstance(value, Set):
        return sorted(map(_plain, islice(value, ITEMS_READ)), key=repr)
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, Decimal | Fraction):
        return float(value)
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if dataclasses.is_dataclass(value):
        return _plain(list(vars(value).values()))
    if type(value).__module__ == "datetime":
        return str(value)
    if hasattr(value, "__iter__"):
        return [_plain(item) for item in islice(value, ITEMS_READ)]
    return OPAQUE
