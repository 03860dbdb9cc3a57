"""A wrong answer at the end of a right solution, for calibration."""

from collections.abc import Iterator

from redraft.graphs.reason.answers import answer_in
from redraft.text.defects import with_a_number_changed


def defects(draft: str) -> Iterator[tuple[str, str]]:
    if answer := answer_in(draft):
        before, _, after = draft.rpartition(answer)
        yield from (("changed_number", before + changed + after) for changed in with_a_number_changed(answer))
