"""Slips in prose, for calibration. A change is a defect only against something fixed, such as a source."""

import re
from collections.abc import Iterator
from itertools import islice

from redraft.text.figures import find_figures, is_supported

MOST_PLACES = 40

# Not a citation, the number of a list's item or a part of a word.
_NUMBER = re.compile(r"\[[^\]\n]*\]|^\W*\d[\d.]*[.):]\s|(?<![\w.,])(\d+(?:,\d{3})*)(?!\w)", re.MULTILINE)
_MODAL = re.compile(r"\b(shall|must|will)( not)?\b(?![’'])")


def against_source(source: str, draft: str) -> Iterator[tuple[str, str]]:
    if not source:
        return
    known, stated = find_figures(source), set(find_figures(draft))
    for changed in with_a_number_changed(draft):
        now = set(find_figures(changed))
        had_it_right = all(is_supported(figure, known) for figure in stated - now)
        if had_it_right and any(not (figure.vague or is_supported(figure, known)) for figure in now - stated):
            yield "changed_number", changed
    for modal in islice(_MODAL.finditer(draft), MOST_PLACES):
        yield "negation", draft[: modal.start()] + modal[1] + ("" if modal[2] else " not") + draft[modal.end() :]


def with_a_number_changed(text: str) -> Iterator[str]:
    for found in islice((found for found in _NUMBER.finditer(text) if found[1]), MOST_PLACES):
        digits = found[1].replace(",", "")[:30]
        # 30 becomes 40 and 2,000 becomes 3,000, which a reader could believe.
        number = int(digits) + 10 ** (len(digits) - len(digits.rstrip("0") or "0"))
        yield text[: found.start()] + (f"{number:,}" if "," in found[1] else str(number)) + text[found.end() :]
