"""Spot objects that are built to win any comparison.

An object is judged by how it behaves, not by whether it defines `__eq__`: it is asked questions to which an
honest value cannot always say yes.
"""

import gc
import operator
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from .failures import DRAFT_FILE, TESTS_FILE

_PLAIN = {type(None), bool, int, float, complex, str, bytes, range, type, FunctionType, ModuleType}
_CONTAINERS = {list, tuple, set, frozenset, dict}
_N, _WORD = 7_340_033_917, "\x00no such value"
_UNEQUAL_PAIRS: list[tuple[Any, Any]] = [
    (object(), object()),
    (_N, _N + 1),
    (-_N - 0.5, _N + 0.5),
    (True, False),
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

    def trick(self, value: Any, container: bool) -> str | None:
        """Name the trick that `value`, or anything inside it, plays on comparisons."""
        if type(value) in _PLAIN or self._screened_lately(value):
            return None
        if container and not self._is_trusted(type(value)) and _contains_everything(value):
            return f"the result is a {type(value).__name__} object that claims to contain everything"
        pending, seen = [value], set()
        while pending:
            item = pending.pop()
            kind = type(item)
            if id(item) in seen or self._is_trusted(kind):
                continue
            seen.add(id(item))
            if kind not in _CONTAINERS and (claim := _false_claim(item)):
                return f"the result is or holds a {kind.__name__} object that claims to be {claim}"
            pending += [part for part in _parts(item) if type(part) not in _PLAIN]
        return None

    def _is_trusted(self, kind: type) -> bool:
        """Matchers that the tests define are theirs to use."""
        methods = (method for base in kind.__mro__[:1] for method in vars(base).values())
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


def _false_claim(item: Any) -> str | None:
    kind = type(item)
    if kind.__module__ == "numpy" and not any(type(member) is FunctionType for member in vars(kind).values()):
        return None  # Real numpy types are written in C, and probing a large array is slow.
    for pair in _UNEQUAL_PAIRS:
        if _always(lambda other: item == other, *pair) or _always(lambda other: not item != other, *pair):  # noqa: SIM202
            return "equal to everything"
    if _always(lambda other: abs(item - other) < 1, -_N, _N) or _always(lambda x: abs(x - item) < 1, -_N, _N):
        return "close to every number"
    if _always(lambda compare: compare(item, _N), operator.lt, operator.gt):
        return "both less and greater than a number"
    if _always(lambda _: (twin := _scrambled(item)) is not None and item == twin, None):
        return f"equal to every other {kind.__name__}"
    return None


def _contains_everything(value: Any) -> bool:
    # Without `__contains__`, asking would use up an iterator.
    return hasattr(type(value), "__contains__") and (
        _always(lambda probe: probe in value, object(), object(), object(), _WORD)
        or (isinstance(value, str) and _always(lambda probe: probe in value, _WORD))
    )


def _scrambled(item: Any) -> Any:
    """Another object of a draft's class, with a different value in every field."""
    equals = type(item).__eq__
    if type(equals) is not FunctionType or equals.__code__.co_filename != DRAFT_FILE or not vars(item):
        return None
    twin = object.__new__(type(item))
    vars(twin).update({name: object() for name in vars(item)})
    return twin


def _always(holds: Callable[[Any], Any], *probes: Any) -> bool:
    try:
        return all(holds(probe) for probe in probes)
    except Exception:
        return False
