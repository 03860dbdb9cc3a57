"""Put a failure into a few words."""

import re
import reprlib
import traceback
from collections.abc import Mapping
from types import FrameType, ModuleType
from typing import Any, NamedTuple

DRAFT_FILE = "solution.py"
TESTS_FILE = "tests.py"

_WIDTH = 160
_repr = reprlib.Repr()
_repr.maxlist = _repr.maxtuple = _repr.maxset = _repr.maxdict = _repr.maxdeque = 40
_repr.maxstring = _repr.maxother = _repr.maxlong = _WIDTH


class Site(NamedTuple):
    """An assertion in the tests."""

    text: str
    names: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()
    """The source of the actual and the expected value, when it asserts that two are equal."""
    expects_assertion: bool = False


class Failure(NamedTuple):
    kind: str
    message: str
    line: int | None = None
    """Where in the draft it happened."""


def explain(error: BaseException, site: Site | None, values: Mapping[str, Any]) -> Failure:
    in_draft = frames_in(error, DRAFT_FILE)
    line = in_draft[-1][1] if in_draft else None
    name, message = type(error).__name__, _message(error)
    given = _variables(error, site) if site else {}
    if isinstance(error, SystemExit) and error.code and not in_draft:
        return Failure("wrong_result", f"the tests gave up with exit status {message}")
    if isinstance(error, SystemExit | KeyboardInterrupt):
        return Failure("early_exit", "the program exited before the test finished", line)
    if name == "FixtureLookupError":
        return Failure("exception", f"there is no fixture named {error.args[0]!r}")
    if is_skip(error):
        return Failure("skipped", f"the test was skipped by {name}", line)
    if in_draft or not (isinstance(error, AssertionError) or name == "Failed"):
        return Failure("exception", f"raised {name}{message and ': '}{message}{_where(given)}", line)
    if site and site.sides and all(side in values for side in site.sides):
        actual, expected = (values[side] for side in site.sides)
        given = {name: value for name, value in given.items() if name not in site.sides}
        return Failure("wrong_result", mismatch(expected, actual) + _where(given))
    calls = {text: value for text, value in values.items() if not text.startswith("all(")}
    return Failure("wrong_result", (message or "the assertion is false") + _where(calls | given))


def mismatch(expected: Any, actual: Any) -> str:
    text = f"expected {show(expected)}, got {show(actual)}"
    if type(expected) is type(actual) and type(actual) in (list, tuple, str) and "..." in text:
        pairs = enumerate(zip(expected, actual, strict=False))
        at = next((at for at, (a, b) in pairs if show(a) != show(b)), min(len(expected), len(actual)))
        span = slice(at, at + (20 if isinstance(actual, str) else 1))
        text += f"; from index {at}, expected {show(expected[span])}, got {show(actual[span])}"
    return text


def is_skip(error: BaseException) -> bool:
    """Whether unittest or pytest would take this as a reason to drop a test without failing it."""
    names = {base.__name__ for base in type(error).__mro__}
    return bool(names & {"SkipTest", "Skipped", "XFailed", "Exit", "_ShouldStop"})


def frames_in(error: BaseException, file: str) -> list[tuple[FrameType, int]]:
    return [at for at in traceback.walk_tb(error.__traceback__) if at[0].f_code.co_filename == file]


def show(value: Any) -> str:
    try:
        return shorten(_repr.repr(value))
    except Exception:
        return f"<{type(value).__name__}>"


def shorten(text: str, width: int = _WIDTH) -> str:
    # An address would make the same failure read differently on each run.
    text = re.sub(r" at 0x[0-9a-f]+", "", text[: width * 4]).replace("\n", " ")
    return text if len(text) <= width else text[: width - 3] + "..."


def _message(error: BaseException) -> str:
    try:
        return shorten(re.sub(r" \(/\S+\.py\)$", "", str(error).strip()), 240)
    except Exception:
        return ""


def _variables(error: BaseException, site: Site) -> dict[str, Any]:
    frames = frames_in(error, TESTS_FILE)
    scope = frames[-1][0].f_locals if frames else {}
    found = {name: scope[name] for name in site.names if name in scope and name != "self"}
    return {name: value for name, value in found.items() if not callable(value) and type(value) is not ModuleType}


def _where(values: Mapping[str, Any]) -> str:
    parts = [f"{shorten(text, 60)} = {show(value)}" for text, value in list(values.items())[:3]]
    return f", where {', '.join(parts)}" if parts else ""
