"""Slips in prose. A change is a defect only against something fixed: a source, a rule or a worked answer."""

import re
from collections.abc import Iterator
from itertools import islice

from redraft.checks import phrases
from redraft.checks.coverage.citations import Citations
from redraft.checks.coverage.clauses import split_clauses
from redraft.checks.coverage.figures import find_figures, is_supported
from redraft.checks.guidelines import read_guidelines
from redraft.checks.solution import answer_in
from redraft.checks.text import count_words
from redraft.runtime.recipe import Inputs, Recipe

MOST_PLACES = 40

# Not a citation, the number of a list's item or a part of a word.
_NUMBER = re.compile(r"\[[^\]\n]*\]|^\W*\d[\d.]*[.):]\s|(?<![\w.,])(\d+(?:,\d{3})*)(?!\w)", re.MULTILINE)
_MODAL = re.compile(r"\b(shall|must|will)( not)?\b(?![’'])")


def against_source(recipe: Recipe, inputs: Inputs, draft: str) -> Iterator[tuple[str, str]]:
    if not (source := inputs.get("source")):
        return
    known, stated = find_figures(source), set(find_figures(draft))
    for changed in _with_a_number_changed(draft):
        now = set(find_figures(changed))
        had_it_right = all(is_supported(figure, known) for figure in stated - now)
        if had_it_right and any(not (figure.vague or is_supported(figure, known)) for figure in now - stated):
            yield "changed_number", changed
    for modal in islice(_MODAL.finditer(draft), MOST_PLACES):
        yield "negation", draft[: modal.start()] + modal[1] + ("" if modal[2] else " not") + draft[modal.end() :]


def in_summary(recipe: Recipe, inputs: Inputs, draft: str) -> Iterator[tuple[str, str]]:
    yield from against_source(recipe, inputs, draft)
    statements = Citations([clause.id for clause in split_clauses(inputs.get("source", ""))]).read(draft)
    for name in islice(dict.fromkeys(name for statement in statements for name in statement.cited), MOST_PLACES):
        yield "dropped_clause", "\n".join(statement.written for statement in statements if name not in statement.cited)


def broken_rules(recipe: Recipe, inputs: Inputs, draft: str) -> Iterator[tuple[str, str]]:
    """Only the rules that are lists and limits. One in words takes a person, or a model, to break."""
    policy = read_guidelines(inputs.get("guidelines", ""))
    for term in [*policy.banned, *inputs.get("banned", ())]:
        yield "broken_rule", f"{term[:1].upper()}{term[1:]}! {draft}"
    for wording in [*policy.required, *inputs.get("required", ())]:
        shorter = draft
        for start, end in sorted(phrases.find(wording, draft), reverse=True):
            shorter = shorter[:start] + shorter[end:]
        yield "dropped_clause", shorter
    for limit in filter(None, (policy.max_words, inputs.get("max_words"))):
        yield "too_long", " ".join([draft] * (int(limit) // max(1, count_words(draft)) + 1))


def in_answer(recipe: Recipe, inputs: Inputs, draft: str) -> Iterator[tuple[str, str]]:
    if answer := answer_in(draft):
        before, _, after = draft.rpartition(answer)
        yield from (("changed_number", before + changed + after) for changed in _with_a_number_changed(answer))


def _with_a_number_changed(text: str) -> Iterator[str]:
    for found in islice((found for found in _NUMBER.finditer(text) if found[1]), MOST_PLACES):
        digits = found[1].replace(",", "")[:30]
        # 30 becomes 40 and 2,000 becomes 3,000, which a reader could believe.
        number = int(digits) + 10 ** (len(digits) - len(digits.rstrip("0") or "0"))
        yield text[: found.start()] + (f"{number:,}" if "," in found[1] else str(number)) + text[found.end() :]
