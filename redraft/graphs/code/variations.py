"""Inputs that nobody wrote a test for: the tests' own arguments, varied, or values of the hinted types.

A variation stays like its original, since two right solutions may do anything with an input that the task rules out.
"""

import ast
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise, zip_longest
from typing import Any, TypeAlias

ITEMS_VARIED = 6
_EXAMPLES: dict[str, list[Any]] = {
    "int": [3, 10, 7],
    "float": [2.5, 10.0, 0.25],
    "bool": [True, False, True],
    "str": ["one two", "Level", "ab, 12"],
    "bytes": [b"ab", b"a b", b"abc"],
}


@dataclass(frozen=True)
class Call:
    name: str
    values: tuple[Any, ...]
    keywords: tuple[str | None, ...]
    """The name by which each value is passed, if any."""

    def __str__(self) -> str:
        given = (
            f"{key}={value!r}" if key else repr(value) for key, value in zip(self.keywords, self.values, strict=True)
        )
        return f"{self.name}({', '.join(given)})"


Case: TypeAlias = list[Call]
"""A call of a function, or of a class and then of its object's methods."""


def read_case(steps: Sequence[str]) -> Case | None:
    """`None` unless every argument is a literal."""
    case = []
    for step in steps:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            match ast.parse(step, mode="eval").body:
                case ast.Call(ast.Name(name), args, keywords):
                    values = tuple(map(ast.literal_eval, [*args, *(keyword.value for keyword in keywords)]))
                    case.append(Call(name, values, (*[None] * len(args), *(keyword.arg for keyword in keywords))))
    return case if case and len(case) == len(steps) else None


def hinted_cases(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[Case]:
    """Calls with its required arguments, if each has a hint that is known here."""
    parameters = [*function.args.posonlyargs, *function.args.args]
    required = parameters[: len(parameters) - len(function.args.defaults)]
    try:
        rows = [[_example(each.annotation, turn + at) for at, each in enumerate(required)] for turn in range(3)]
    except (LookupError, TypeError):
        return []
    return [[Call(function.name, tuple(row), (None,) * len(row))] for row in rows]


def varied(cases: Sequence[Case], count: int) -> list[Case]:
    """New cases, taken from each of the given ones in turn. The same cases always give the same new ones."""
    calls = [call for case in cases for call in case]
    groups = [list(_of_case(case, calls)) for case in cases]
    for group in groups:
        random.Random(0).shuffle(group)
    found = {text_of(case): case for case in chain.from_iterable(zip_longest(*groups)) if case}
    known = set(map(text_of, cases))
    return list(islice((case for text, case in found.items() if text not in known), count))


def text_of(case: Case) -> str:
    return "; ".join([f"x = {case[0]}", *(f"x.{call}" for call in case[1:])]) if case[1:] else str(case[0])


def _of_case(case: Case, calls: list[Call]) -> Iterator[Case]:
    for at, call in enumerate(case):
        alike = [each.values for each in calls if (each.name, each.keywords) == (call.name, call.keywords)]
        for values in _of_arguments(call.values, alike):
            yield [*case[:at], replace(call, values=values), *case[at + 1 :]]


def _of_arguments(values: tuple[Any, ...], alike: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """What holds between the arguments in every test is kept: equal lengths, and a number that is a length."""
    places = range(len(values))

    def always(one: int, other: int) -> bool:
        return all(_size(row[one]) is not None and _size(row[one]) == _size(row[other]) for row in alike)

    for at, value in enumerate(values):
        tied = [other for other in places if other != at and always(at, other)]
        lengths = [other for other in tied if isinstance(values[other], int)]
        if isinstance(value, int) and len(lengths) < len(tied):
            continue
        for new in _like(value, [row[at] for row in alike]):
            if isinstance(value, int) or not tied or _size(new) == _size(value):
                yield (*values[:at], new, *values[at + 1 :])
        for size in range(1, min(len(value), ITEMS_VARIED)) if tied and isinstance(value, list | tuple | str) else ():
            yield tuple(
                size if n in lengths else each[:size] if n in (at, *tied) else each for n, each in enumerate(values)
            )


def _size(value: Any) -> int | None:
    if isinstance(value, list | tuple) or (isinstance(value, str) and len(value) > 1):
        return len(value)
    return value if type(value) is int else None


def _like(value: Any, seen: Sequence[Any]) -> Iterator[Any]:
    """`seen` are the values that the tests give in this place."""
    seen = [each for each in seen if type(each) is type(value)]
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        lowest = min(seen)
        near = [value + 1, value - 1, value + 2, value - 2, value * 2, value // 2, value + 5, 1, 2, -value, 0]
        yield from (type(value)(n) for n in dict.fromkeys(near) if n != value and (n > 0 or n >= lowest or lowest < 0))
    elif isinstance(value, str):
        yield from map("".join, _of_sequence([*value], [[*each] for each in seen], vary_items=False))
        yield from map(" ".join, _of_sequence(value.split(" "), [each.split(" ") for each in seen], vary_items=False))
    elif isinstance(value, list | tuple | set):
        items = sorted(value, key=repr) if isinstance(value, set) else [*value]
        yield from map(type(value), _of_sequence(items, [[*each] for each in seen], vary_items=True))
    elif isinstance(value, dict):
        for key, item in islice(value.items(), ITEMS_VARIED):
            yield from ({**value, key: new} for new in islice(_like(item, [*value.values()]), 3))


def _of_sequence(items: list[Any], seen: list[list[Any]], *, vary_items: bool) -> Iterator[list[Any]]:
    """A sequence that is sorted in every test stays so, and so do rows of one length and items that never repeat."""
    pool = [item for each in seen for item in each]
    places = sorted(random.Random(len(items)).sample(range(len(items)), min(len(items), ITEMS_VARIED)))
    found = []
    if len(set(map(type, items))) == 1:  # Or else it is a record, whose fields have their places.
        found += [items[::-1], items[1:] + items[:1], items + items[:1], items[:1], items[:2], items[1:], items[:-1]]
        found += [[*items[:at], *items[at + 1 :]] for at in places]
        found += [[*items[:at], items[at], *items[at:]] for at in places]
        found += [[*items[:at], items[at - 1], *items[at + 1 :]] for at in places]
    for at in places if vary_items else ():
        found += [[*items[:at], new, *items[at + 1 :]] for new in islice(_like(items[at], pool), 4)]
    rows = {len(item) for item in pool if isinstance(item, list | tuple)}
    ordered = all(map(_is_sorted, seen)) and len(pool) > 3 and vary_items
    for new in found:
        even = len(rows) != 1 or all(len(item) in rows for item in new if isinstance(item, list | tuple))
        if new and new != items and even and (not ordered or _is_sorted(new)):
            yield new


def _is_sorted(items: list[Any]) -> bool:
    try:
        return all(one <= other for one, other in pairwise(items))
    except TypeError:
        return False


def _example(hint: ast.expr | None, turn: int) -> Any:
    match hint:
        case ast.Name(name) if name in _EXAMPLES:
            return _EXAMPLES[name][turn % 3]
        case ast.BinOp(inner, ast.BitOr()) | ast.Subscript(ast.Name("Optional"), inner):
            return _example(inner, turn)
        case ast.Subscript(ast.Name(name) | ast.Attribute(attr=name), inner):
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if name.lower() in ("dict", "mapping"):
                return {_example(parts[0], turn + n): _example(parts[-1], turn + n) for n in range(2)}
            if name.lower() == "tuple" and not isinstance(parts[-1], ast.Constant):
                return tuple(_example(part, turn + n) for n, part in enumerate(parts))
            kinds: dict[str, type] = {"list": list, "sequence": list, "iterable": list, "set": set, "tuple": tuple}
            return kinds[name.lower()](_example(parts[0], turn + n) for n in range(4))
    raise LookupError(hint)
