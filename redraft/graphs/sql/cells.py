"""Numbers and dates in stored text, and stored values as JSON."""

import json
import math
import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any

_NUMBER = re.compile(r"\s*(-?)[$€£¥₹]? ?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?[%€]?\s*")
_DATE = re.compile(r"(.{6,20}?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?)?", re.I)
DAY_FORMS = ("%Y %m %d", *(f"{day} %Y" for day in ("%m %d", "%d %m", "%d %b", "%d %B", "%b %d", "%B %d")))
_ANY_YEAR_FORMS = (*DAY_FORMS, "%m %d %y", "%d %m %y")


def number_in(text: str) -> float | None:
    """The number that a reader takes the text for."""
    match = _NUMBER.fullmatch(text)
    return float(match[2].replace(",", "")) * (-1 if match[1] else 1) if match else None


def is_day(text: str) -> bool:
    """It starts with a date in the one form that sorts as text."""
    with suppress(ValueError):
        return bool(re.match(r"\d{4}-\d\d-\d\d", text) and date.fromisoformat(text[:10]))
    return False


def readings(text: str) -> dict[str, datetime]:
    """The moment that a text stands for, in each form of date that it fits."""
    match = _DATE.fullmatch(text.strip())
    if not match or len(parts := re.split(r"[-/., ]+", match[1])) != 3:
        return {}
    hour, minute, second = (int(part or 0) for part in match.groups()[1:4])
    if match[5]:
        hour = hour % 12 + 12 * (match[5].lower() == "pm")
    found = {}
    for form in _ANY_YEAR_FORMS:
        with suppress(ValueError):
            found[form] = datetime.strptime(" ".join(parts), form).replace(hour=hour, minute=minute, second=second)
    return found


def plain(cell: Any, longest: int = 200) -> Any:
    """A JSON value. Decimals become text, which loses no digit."""
    if (
        cell is None
        or (isinstance(cell, int) and abs(cell) < 2**63)
        or (isinstance(cell, float) and math.isfinite(cell))
    ):
        return cell
    text = "<binary>" if isinstance(cell, bytes | memoryview) else str(cell)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def row_line(row: tuple[Any, ...], secret: list[bool]) -> str:
    """A row as a model reads it."""
    cells = ["***" if hidden else plain(cell, 80) for hidden, cell in zip(secret, row, strict=True)]
    return json.dumps(cells, ensure_ascii=False)[:600]
