"""Finds the limit on length that a user has asked for in a conversation."""

import re
from collections.abc import Sequence
from dataclasses import replace

from redraft.checks.base import Check
from redraft.checks.text import length
from redraft.state.findings import CheckResult

_MOST = (
    r"(?:(?:under|below|within|at most|(?:no|not) more than|(?:fewer|less) than|max(?:imum)?(?: of)?) "
    r"(?P<most>[1-9]\d{0,4}) words|(?P<or_fewer>[1-9]\d{0,4}) words (?:or (?:fewer|less)|max|at most))"
)
_REPLIES = r"(?:(?:all|your|the|every|each) ){0,2}(?:answers?|repl(?:y|ies)|responses?)"
# Only an order sets a limit, so it opens its sentence: "Why are answers under 20 words discarded?" sets none.
_LIMIT = re.compile(
    r"(?:^|[.!?:;,])[ *-]{0,8}"
    r"(?:(?:please|always|also|and|but|just|from now on|(?:can|could|will|would) you),? ){0,4}"
    rf"(?:(?:answer|reply|respond|(?:keep|make|limit) (?:it|them|{_REPLIES})|{_REPLIES} (?:should|must))\b"
    rf"(?:(?!\b(?:not|never|why|whether)\b)[^.!?\n]){{0,30}}?\b"
    rf"|{_REPLIES}:? (?=[\w ]{{1,30}} words(?:[.,!]|$))){_MOST}",
    re.IGNORECASE | re.MULTILINE,
)
_STANDING = re.compile(r"\b(?:answers|replies|responses|always|from now on|every (?:answer|reply))\b", re.IGNORECASE)
_ABOUT_LENGTH = re.compile(
    r"\b(?:\d+[ -]words?|word (?:limit|count)|longer|as long as|length|more detail|in (?:full|detail))\b", re.IGNORECASE
)


def word_limit(requests: Sequence[str]) -> int | None:
    """The limit in force for the last request. Any later talk of length lifts it, and leaves it to the critic."""
    for age, request in enumerate(reversed(requests)):
        match = _LIMIT.search(request)
        if match and (age == 0 or _STANDING.search(request)):
            return int(match["most"] or match["or_fewer"])
        if not match and _ABOUT_LENGTH.search(request):
            return None
    return None


def asked_length(max_words: int) -> Check:
    """Code may have misread the request, so the producer can object."""
    check = length(max_words=max_words)

    def run(draft: str) -> CheckResult:
        result: CheckResult = check.run(draft)
        return replace(result, findings=[replace(finding, disputable=True) for finding in result.findings])

    return replace(check, run=run)
