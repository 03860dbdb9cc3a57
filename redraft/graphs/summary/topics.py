"""A summary by topic: its headings, and how the parts of a long one are put together under them."""

import re
from collections.abc import Iterable
from typing import Literal

Style = Literal["clauses", "topics"]

USUAL = (
    "Parties and purpose",
    "Rights and duties",
    "Money",
    "Term and termination",
    "Ownership and confidentiality",
    "Liability and risk",
    "Disputes and general terms",
)
"""Every part is offered the same headings, so that the parts can be merged without a model."""
LEFT_OUT = "Left out"

_LEFT_OUT = re.compile(r"(?:clauses )?(?:left out|omitted|not summari[sz]ed)(?: clauses| \(.*\))?", re.IGNORECASE)
_HEADING = re.compile(r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?|(left out):", re.IGNORECASE)


def heading_of(line: str) -> str | None:
    found = _HEADING.fullmatch(line.rstrip())
    return found[found.lastindex or 0].strip("*_:# ") if found else None


def is_left_out(topic: str) -> bool:
    return bool(_LEFT_OUT.fullmatch(topic))


def by_topic(parts: Iterable[str]) -> str:
    """One text with each heading once: the usual ones in their order, then any others, then what was left out."""
    names = {name.casefold(): name for name in ("", *USUAL)}
    lines: dict[str, list[str]] = {key: [] for key in names}
    for part in parts:
        key, earlier = "", {name: set(written) for name, written in lines.items()}
        for line in filter(str.strip, part.splitlines()):
            if (name := heading_of(line)) and "[" not in name:
                name = LEFT_OUT if is_left_out(name) else name
                names.setdefault(key := name.casefold(), name)
            # A line that cites clauses of two parts is in both.
            elif "[" not in line or line not in earlier.get(key, ()):
                lines.setdefault(key, []).append(line)
    keys = sorted((key for key in lines if lines[key]), key=is_left_out)
    return "\n\n".join("\n".join([f"## {names[key]}\n"] * bool(key) + lines[key]) for key in keys)
