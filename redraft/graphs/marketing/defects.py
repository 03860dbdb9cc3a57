"""Broken rules, for calibration. Only lists and limits: a rule in words takes a person, or a model, to break."""

from collections.abc import Iterator

from redraft.graphs.marketing.policy import Guidelines
from redraft.text import phrases
from redraft.text.words import count_words


def defects(policy: Guidelines, draft: str) -> Iterator[tuple[str, str]]:
    for term in policy.banned:
        yield "broken_rule", f"{term[:1].upper()}{term[1:]}! {draft}"
    for wording in policy.required:
        shorter = draft
        for start, end in sorted(phrases.find(wording, draft), reverse=True):
            shorter = shorter[:start] + shorter[end:]
        yield "dropped_clause", shorter
    if policy.max_words:
        yield "too_long", " ".join([draft] * (int(policy.max_words) // max(1, count_words(draft)) + 1))
