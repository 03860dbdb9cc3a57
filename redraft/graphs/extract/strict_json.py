"""JSON as every parser reads it: no NaN, no duplicate key, nothing after the value."""

import json
import math
from typing import Any, NoReturn


def parse(text: str) -> Any:
    """Raises a `ValueError` that says what is wrong."""
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_constant=_refuse, parse_float=_finite)
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg} at line {error.lineno}, column {error.colno}") from None
    except UnicodeEncodeError:
        raise ValueError("a \\u escape is half of a surrogate pair") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def among(blocks: list[str], schema: object) -> str:
    """The last that is JSON and not an echo of the schema, without any sentences around it."""
    for block in reversed(blocks):
        for text in (block, _without_prose(block)):
            try:
                if parse(text) != schema:
                    return text
            except ValueError:
                continue
    return blocks[-1]


def _without_prose(text: str) -> str:
    """From the first bracket to the last, so that a part of broken JSON is never taken for the whole."""
    start = min((index for index in map(text.find, "{[") if index >= 0), default=0)
    end = max(map(text.rfind, "}]")) + 1
    before, after = text[:start].rstrip(), text[end:].lstrip()
    return text if before.endswith('":') or after.startswith((",", '"')) else text[start:end]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"the key {json.dumps(key)} appears twice")
        record[key] = value
    return record


def _finite(number: str) -> float:
    return value if math.isfinite(value := float(number)) else _refuse(number)


def _refuse(number: str) -> NoReturn:
    raise ValueError(f"{number:.40} is not a number that JSON can hold")
