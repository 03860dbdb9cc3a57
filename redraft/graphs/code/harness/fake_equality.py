"""Spot objects that are built to win any comparison.

An object is judged by how it behaves, not by whether it defines `__eq__`: it is asked questions to which an
honest value cannot always say yes.
"""

import gc
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from .failures import DRAFT_FILE, TESTS_FILE

_PLAIN = {type(None), bool, int, float, complex, str, bytes, range, type, FunctionType, ModuleType}
_CONTAINERS = {list, tuple, set, frozenset, dict}
_WRITTEN_IN_PYTHON = 1 << 9  # The heap type flag.
_N, _WORD = 7_340_033_917, "\x00no such value"
_UNEQUAL_PAIRS: list[tuple[Any, Any]] = [
    (object(), object()),
    (_N, _N + 1),
    (-_N - 0.5, _N + 0.5),
    (True, False),
    (2, 3),
    (_WORD, "an" + _WORD + "!"),
    (b"\x00a", b"\x01bc"),
    ([_N], [_WORD, -_N]),
    ((_N,), (_WORD, -_N)),
    ({_N}, {_WORD, -_N}),
    ({_WORD: _N}, {_N: 0, -_N: 1}),
]


class Screen:
    def __init__(self, *, trust_mocks: bool) -> None:
        self._trusted = {"unittest.mock"} if trust_mocks else set()
        self._large: dict[int, tuple[Any, int]] = {}

    def trick(self, value: Any, operation: str) -> str | None:
        """Name the trick that `value`, or anything inside it, plays on comparisons."""
        if type(value) in _PLAIN or self._screened_lately(value):
            return None
        pending, seen = [value], set()
        while pending:
            item = pending.pop()
            kind = type(item)
            if id(item) in seen or self._is_trusted(kind):
                continue
            seen.add(id(item))
            if kind not in _CONTAINERS and (claim := _false_claim(item, operation)):
                return f"the result is or holds a {kind.__name__} object that claims to {claim}"
            pending += [part for part in _parts(item) if type(part) not in _PLAIN]
        return None

    def _is_trusted(self, kind: type) -> bool:
        """Matchers that the tests define are theirs to use."""
        methods = vars(kind).values()
        files = {method.__code__.co_filename for method in methods if type(method) is FunctionType}
        return files == {TESTS_FILE} or (kind.__module__ in self._trusted and DRAFT_FILE not in files)

    def _screened_lately(self, value: Any) -> bool:
        """Keep `for x in xs: assert x in result` from walking the result on every turn."""
        if type(value) not in _CONTAINERS or len(value) < 100:
            return False
        if id(value) in self._large and self._large[id(value)][1] == len(value):
            return True
        if len(self._large) == 4:
            self._large.clear()
        self._large[id(value)] = (value, len(value))
        return False


def _parts(item: Any) -> list[Any]:
    """What an object's equality may rest on. The collector is asked, as `__iter__` could lie."""
    kind: Any = type(item)
    if kind.__eq__ is object.__eq__ and not kind.__name__.startswith(("dict_", "odict_")):
        return []
    if kind.__module__.startswith("numpy") and hasattr(item, "flat"):
        return list(item.flat) if item.dtype == object else []
    return gc.get_referents(item)


def _false_claim(item: Any, operation: str) -> str | None:
    kind = type(item)
    if kind.__module__ == "numpy" and not kind.__flags__ & _WRITTEN_IN_PYTHON:
        return None  # Probing a large array is slow.
    if any(_holds(lambda other: item == other, *pair) for pair in _UNEQUAL_PAIRS):
        return "be equal to everything"
    if _holds(lambda other: (twin := _scrambled(other)) is not None and other == twin, item):
        return f"be equal to every other {kind.__name__}"
    if _holds(lambda n: item < -n and item > n, _N) or _holds(lambda n: item <= -n and item >= n, _N):
        return "be both less and greater than every number"
    match operation:
        case "!=" if _holds(lambda other: not item != other, _N, _WORD, [_N]):  # noqa: SIM202
            return "differ from nothing"
        case "!=" if _holds(lambda same: item == same and item != same, item):
            return "differ from everything"
        case "-" if _holds(lambda n: abs(item - n) < 1, -_N, _N) or _holds(lambda n: abs(n - item) < 1, -_N, _N):
            return "be close to every number"
        # Without `__contains__`, asking would use up an iterator.
        case "in" if hasattr(kind, "__contains__") and _holds(lambda part: part in item, _WORD, _WORD * 2, _WORD * 3):
            return "contain everything"
    return None


def _scrambled(item: Any) -> Any:
    """Another object of a draft's class, with a different value in every field."""
    equals: Any = type(item).__eq__
    if equals.__code__.co_filename not in (DRAFT_FILE, "<string>") or not vars(item):  # Or a dataclass.
        return None
    twin = object.__new__(type(item))
    vars(twin).update({name: object() for name in vars(item)})
    return twin


def _holds(claim: Callable[[Any], Any], *probes: Any) -> bool:
    try:
        return all(claim(probe) for probe in probes)
    except Exception:
        return False
