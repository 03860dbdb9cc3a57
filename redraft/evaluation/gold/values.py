"""Scorers that compare an output with a value."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

from redraft.checks import strict_json
from redraft.checks.solution import answer_in
from redraft.checks.validator import errors_in, vet
from redraft.errors import InputError
from redraft.runtime.recipe import Inputs, Recipe

_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")


def exact(output: str, gold: Any) -> bool:
    """The same text, whatever its case and spacing."""
    return _plain(output) == _wanted(gold)


def contains(output: str, gold: Any) -> bool:
    """The gold, or each item of a list, is in the output, and not as part of a longer word or number."""
    texts = [_wanted(item) for item in (gold if isinstance(gold, list) and gold else [gold])]
    edged = (rf"(?<![0-9a-z])(?<!\d[.,]){re.escape(text)}(?![0-9a-z]|[.,]\d)" for text in texts)
    return all(re.search(pattern, _plain(output)) for pattern in edged)


def same_answer(recipe: Recipe, inputs: Inputs, gold: Any) -> Callable[[str], bool]:
    """A number may come with a unit."""
    wanted = _wanted(gold).rstrip(".")

    def is_right(solution: str) -> bool:
        given = _plain(answer_in(solution) or "").replace("−", "-").rstrip(".")
        return _numbers(given) == _numbers(wanted) if _NUMBER.fullmatch(wanted) else given == wanted

    return is_right


def same_value(recipe: Recipe, inputs: Inputs, gold: Any) -> Callable[[str], bool]:
    expected = value_of(gold, inputs)

    def is_right(output: str) -> bool:
        try:
            return _equal(strict_json.parse(output), expected)
        except ValueError:
            return False

    return is_right


def value_of(gold: Any, inputs: Inputs) -> Any:
    """A CSV cell holds its JSON as text. Gold that breaks the schema would make every verified output wrong."""
    if not isinstance(schema := inputs.get("schema"), dict) or not schema:
        raise InputError("There is no schema. Give a JSON Schema as schema, or with --schema FILE.")
    vet(schema)
    readings = [gold]
    with suppress(ValueError):
        readings += [strict_json.parse(gold)] if isinstance(gold, str) else []
    for value in reversed(readings):
        if not any(True for _ in errors_in(value, schema, formats=False)):
            return value
    error = next(iter(errors_in(readings[-1], schema, formats=False)))
    raise InputError(f"The gold does not meet the schema: {error.message:.200}. Correct it.")


def _equal(one: Any, other: Any) -> bool:
    """Python takes `true` for 1. JSON does not."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_equal(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_equal, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _wanted(gold: Any) -> str:
    if gold is None or not (text := _plain(gold if isinstance(gold, str) else json.dumps(gold, ensure_ascii=False))):
        raise InputError("It has no gold. Add the key gold.")
    return text


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _numbers(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)]
