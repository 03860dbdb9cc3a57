"""The scorers that suit any graph."""

import json
import re
from typing import Any

from redraft.errors import InputError


def exact(output: str, gold: Any) -> bool:
    """The same text, whatever its case and spacing."""
    return _plain(output) == _wanted(gold)


def contains(output: str, gold: Any) -> bool:
    """The gold, or each item of a list, is in the output, and not as part of a longer word or number."""
    texts = [_wanted(item) for item in (gold if isinstance(gold, list) and gold else [gold])]
    edged = (rf"(?<![0-9a-z])(?<!\d[.,]){re.escape(text)}(?![0-9a-z]|[.,]\d)" for text in texts)
    return all(re.search(pattern, _plain(output)) for pattern in edged)


def _wanted(gold: Any) -> str:
    if gold is None or not (text := _plain(gold if isinstance(gold, str) else json.dumps(gold, ensure_ascii=False))):
        raise InputError("It has no gold. Add the key gold.")
    return text


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
