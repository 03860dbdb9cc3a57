"""Slips in extracted JSON."""

import json
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from redraft.graphs.extract import strict_json

MOST_PLACES = 300


def defects(draft: str) -> Iterator[tuple[str, str]]:
    try:
        value = strict_json.parse(draft)
    except ValueError:
        return
    for kind, changed in islice(_slips(value), MOST_PLACES):
        yield kind, json.dumps(changed, ensure_ascii=False, indent=2 if "\n" in draft.strip() else None)


def _slips(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, bool):
        yield "changed_value", not value
    elif isinstance(value, int | float):
        yield "changed_number", round(value + 1, 10)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield "dropped_value", [*value[:index], *value[index + 1 :]]
            yield from ((kind, [*value[:index], new, *value[index + 1 :]]) for kind, new in _slips(item))
    elif isinstance(value, dict):
        for one, other in pairwise(key for key in value if isinstance(value[key], str)):
            if value[one] != value[other]:
                yield "changed_value", {**value, one: value[other], other: value[one]}
        for key, item in value.items():
            if item not in (None, "", [], {}):
                yield "dropped_value", {name: kept for name, kept in value.items() if name != key}
            yield from ((kind, {**value, key: new}) for kind, new in _slips(item))
