"""Regular expressions that a user wrote. Neither compiling nor running one can hang a run."""

from math import prod

import regex

from redraft.errors import InputError

SECONDS = 1.0
MAX_REPEATS = 20_000

_COUNTED = regex.compile(r"\\.|(\))?\{(\d{1,30})[,}]")


def compiled(source: str, flags: int = 0) -> regex.Pattern[str]:
    # The engine unrolls `x{n}`, at a cost that multiplies through nested groups.
    counts = [(group, max(1, int(count))) for group, count in _COUNTED.findall(source) if count]
    of_groups = prod(count for group, count in counts if group)
    if of_groups * sum([1, *(count for group, count in counts if not group)]) > MAX_REPEATS:
        raise InputError(f"The pattern {source!r:.80} has too many counted repeats. Use + or * for the longest.")
    try:
        return regex.compile(source, flags)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise InputError(f"The pattern {source!r:.80} is not a regular expression: {error}. Correct it.") from None


def search(pattern: regex.Pattern[str], text: str) -> regex.Match[str] | None:
    try:
        return pattern.search(text, timeout=SECONDS, concurrent=True)
    except TimeoutError:
        raise TimeoutError(f"the pattern {pattern.pattern!r:.80} took over {SECONDS:g} s. Simplify it.") from None
