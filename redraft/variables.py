"""Lists in environment variables. An error names the variable and never shows its value, which may be a secret."""

import os
import re

from redraft.errors import InputError

_NAME = r"[\w.-]+"


def mapping_in(variable: str) -> dict[str, str]:
    pairs = pairs_in(variable)
    if len(mapping := dict(pairs)) < len(pairs):
        raise InputError(f"{variable} gives one name twice. Rename or remove an entry.")
    return mapping


def pairs_in(variable: str) -> list[tuple[str, str]]:
    """`NAME=VALUE` entries. A comma parts them only before the next name, since a path or URL may hold one."""
    text = os.environ.get(variable, "").strip(", \t\r\n")
    pairs = []
    for number, entry in enumerate(re.split(rf"[,\n][,\s]*(?={_NAME}\s*=)", text) if text else (), 1):
        if not (match := re.fullmatch(rf"({_NAME})\s*=\s*(\S.*)", entry.strip())):
            raise InputError(f"Entry {number} of {variable} is not NAME=VALUE. Write NAME=VALUE,NAME=VALUE.")
        pairs.append((match[1], match[2]))
    return pairs
