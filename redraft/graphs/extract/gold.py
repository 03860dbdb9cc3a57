"""JSON is right if it has the gold's value."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redraft.errors import InputError
from redraft.graphs.extract import strict_json
from redraft.graphs.extract.validator import errors_in, vet


def same_value(gold: Any, schema: dict[str, Any] | None) -> Callable[[str], bool]:
    expected = value_of(gold, schema)

    def is_right(output: str) -> bool:
        try:
            return _equal(strict_json.parse(output), expected)
        except ValueError:
            return False

    return is_right


def value_of(gold: Any, schema: dict[str, Any] | None) -> Any:
    """A CSV cell holds its JSON as text. Gold that breaks the schema would make every verified output wrong."""
    if not isinstance(schema, dict) or not schema:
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
