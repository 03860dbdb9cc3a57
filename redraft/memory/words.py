"""Compares short texts by their words."""

import re

# Chinese and Japanese have no spaces, so each character counts as a word. Figures do not count.
_WORD = re.compile(r"[^\W\d_\u3040-\u9fff]+|[\u3040-\u9fff]")
_FILLER = frozenset(
    re.findall(r"\w+", "a an and are as at be by draft for from has in is it its of on or that the there this to with")
)


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold())) - _FILLER


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 to 1: Dice's coefficient."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def clipped(text: str, limit: int) -> str:
    """On one line, and no longer than `limit`."""
    line = " ".join(text[: 20 * limit].split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
