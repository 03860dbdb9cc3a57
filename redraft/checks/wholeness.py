"""Signs that a draft is not the whole work. They are guessed from English, so each is only a suspicion."""

import re
from collections.abc import Iterator

from redraft.state.findings import Finding

REFUSAL_CHARS = 800
"""A longer text that starts by declining goes on to offer something, which the other checks judge."""

_REFUSAL = re.compile(
    r"\b(?:I|we)(?: ?can[’']?t| cannot| won[’']t| will not|(?: am|[’']m) (?:unable|not able) to) "
    r"(?:help|assist|do|comply|fulfill?|complete|provide|write|create|generate|answer)(?: you)?(?: with)?"
    r"(?: (?:that|this|it|your request|the request|such)\b|[.!])"
    r"|\bas an AI\b|\bI (?:must|have to) (?:decline|refuse)\b",
    re.IGNORECASE,
)
_LEFT_OUT = (
    r"[ .…]{0,8}(?:the )?(?:(?:rest|remainder|remaining|existing|other|previous|everything else)\b[\w ]{0,50}?"
    r"\b(?:unchanged|omitted|the same|as before|as above|as is|goes here)|(?:omitted|truncated) for brevity"
    r"|(?:rest of (?:the |your )?|existing )(?:code|file|text|document)(?= ?(?:\.\.\.|…|here|$)))\b[^\n\]]{0,30}"
)
_ELISION = re.compile(
    rf"\[{_LEFT_OUT}\]|^[ \t]{{0,40}}(?:#|//|--|/\*|<!--|[*_]?\(|\.\.\.|…){_LEFT_OUT}$", re.IGNORECASE | re.MULTILINE
)
_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)


def doubts(draft: str, *, prose: bool) -> Iterator[Finding]:
    if len(draft) <= REFUSAL_CHARS and (refusal := _REFUSAL.search(draft, 0, 200)):
        yield _doubt("The draft may be a refusal instead of the work.", "Do the task.", refusal[0], "refusal")
    if elision := _ELISION.search(draft):
        issue = "The draft may leave out a piece of the work."
        yield _doubt(issue, "Write all of it out.", elision[0].strip(), "elision")
    if prose and (fence := _open_fence(draft)):
        yield _doubt("A code block is never closed, so the draft may be cut off.", "Finish it.", fence, "open_fence")


def _doubt(issue: str, fix: str, quote: str, kind: str) -> Finding:
    return Finding(issue, fix, quote, kind=kind, suspicion=True)


def _open_fence(draft: str) -> str | None:
    opening = None
    for fence in _FENCE.finditer(draft):
        if not opening:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            opening = None
    return opening[0].strip() if opening else None
