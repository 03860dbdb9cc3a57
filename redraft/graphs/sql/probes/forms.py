"""When two texts are one value, written in different ways."""

import re
from contextlib import suppress
from datetime import datetime

from redraft.graphs.sql.cells import DAY_FORMS

CLOCK = re.compile(r"[ T](\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)?(?:Z|\+00(?::?00)?)?$")


def same(text: str, stored: str, *, pattern: bool) -> bool:
    if pattern:
        return _like(text.casefold(), stored.casefold()) or _like(text.casefold(), stored.casefold().strip())
    if wanted := moments(text):
        if len(wanted) > 1 and re.sub(r"\d+", "0", text) == re.sub(r"\d+", "0", stored):
            # Written alike, 01/02/2024 and 02/01/2024 are two days.
            return [*map(int, re.findall(r"\d+", text))] == [*map(int, re.findall(r"\d+", stored))]
        by_day = not CLOCK.search(text)
        return any(a == b or (by_day and a.date() == b.date()) for b in moments(stored) for a in wanted)
    return fold(text) == fold(stored)


def _like(pattern: str, text: str) -> bool:
    # Atomic groups, so that many % cannot make the match take for ever.
    first, *others = (re.escape(part).replace("_", ".") for part in pattern.split("%"))
    middle = "".join(f"(?>.*?{part})" for part in others[:-1])
    return bool(re.fullmatch(first + middle + (f".*{others[-1]}" if others else ""), text, re.S))


def fold(text: str) -> str:
    """Without case or spaces. A space between digits stays, since `1 23` is not `12 3`."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(text.casefold().split()))


def moments(text: str) -> set[datetime]:
    """Every way to read a text as a date."""
    text = text.strip()
    clock = CLOCK.search(text)
    day = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", text[: clock.start()] if clock else text)
    parts = re.split(r"[-/., ]+", day)
    if len(parts) != 3 or not any(re.fullmatch(r"[12]\d{3}", part) for part in (parts[0], parts[2])):
        return set()
    time = " ".join(part or "0" for part in clock.groups()) if clock else "0 0 0"
    found = set()
    for form in DAY_FORMS[:1] if len(parts[0]) == 4 and parts[0].isdigit() else DAY_FORMS[1:]:
        with suppress(ValueError):
            found.add(datetime.strptime(f"{' '.join(parts)} {time}", f"{form} %H %M %S"))
    return found
