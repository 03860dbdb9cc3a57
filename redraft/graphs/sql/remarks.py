"""What a draft says in words: what it assumes, or that the data cannot answer the question."""

import re

from redraft.state.findings import Finding
from redraft.state.report import UNANSWERABLE

QUERY_START = re.compile(r"^[ \t(]*(select|with|from)\s", re.I | re.M)
_LEAD = r"(?:--|/\*|^)[ \t]*"
_REST = r"[ \t]*:[ \t]*(\S.*(?:\n[ \t]*--(?![ \t]*(?:assum|unanswerable)).*)*)"
_ASSUMPTION = re.compile(rf"{_LEAD}assum(?:es?|ed|ing|ptions?){_REST}", re.I | re.M)
DECLINING = re.compile(rf"{_LEAD}unanswerable{_REST}", re.I | re.M)
_SQL = re.compile(
    r"\b(?:SELECT|FROM|WHERE|PIVOT)\b"
    r"|(?i:^\W*(?:select|insert|update|delete|drop|create|alter|truncate|pragma|explain|show|describe|pivot)\b"
    r"|\bselect\b[^.]{1,200}\bfrom\b|\bas\s*\()|\w\(|[*=]\s",
    re.M,
)
_FEWEST_WORDS = 4


def assumptions(draft: str) -> list[Finding]:
    texts = (_one_line(match[1]) for match in _ASSUMPTION.finditer(draft))
    return [Finding(f"The query assumes: {text}", severity="advisory", kind="assumption") for text in texts]


def declined(draft: str, *, in_prose: bool) -> Finding | None:
    """The marker counts even above a query, so that a substitute is never taken for the answer."""
    if marked := DECLINING.search(draft):
        reason = marked[1]
    elif in_prose and len(draft.split()) >= _FEWEST_WORDS and not _SQL.search(re.sub(r"`[^`\n]*`|\*\*", "", draft)):
        reason = draft
    else:
        return None
    return Finding(_one_line(reason), "Write the query, if the data can answer the question.", kind=UNANSWERABLE)


def _one_line(comment: str) -> str:
    return " ".join(re.sub(r"(?m)^\s*--", "", comment.partition("*/")[0]).split())
