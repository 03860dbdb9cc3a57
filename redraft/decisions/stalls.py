"""Whether the last iteration got anywhere."""

import re
from collections.abc import Sequence
from typing import Literal

from redraft.decisions.ranking import rank
from redraft.state.report import EFFICIENCY, MISSING_CALL, REPLY, WRONG_CALL, FindingRecord, Iteration, blockers

Stall = Literal["stalled", "oscillating"]


def stall_in(iterations: Sequence[Iteration], *, independent: bool = False) -> Stall | None:
    """`independent` drafts are samples, not steps: one that is no better says nothing about the next."""
    *earlier, last = iterations
    if not earlier or rank(last) > max(map(rank, earlier)):
        return None
    text = _without_layout(last["draft"])
    if text == _without_layout(earlier[-1]["draft"]):
        return "stalled"
    if any(text == _without_layout(iteration["draft"]) for iteration in earlier):
        return "oscillating"
    return None if independent or resolved(earlier[-1], last) else "stalled"


def needs_other_calls(iteration: Iteration, *, can_add_calls: bool) -> bool:
    """Whether the draft's tool calls rule out a pass. A call that is missing can be added, but none can be undone."""
    kinds = {WRONG_CALL} if can_add_calls else {WRONG_CALL, MISSING_CALL, EFFICIENCY}
    return any(
        f["kind"] in kinds and not (f["disputable"] or f.get("suspicion")) for f in blockers(iteration["findings"])
    )


def resolved(before: Iteration, after: Iteration) -> list[FindingRecord]:
    """The blockers of `before` that `after` is shown not to have. A check that did not run shows nothing."""
    ran = {check["name"] for check in after["checks"] if check["outcome"] in ("passed", "failed")} | {REPLY}
    still_open = {identity(finding) for finding in blockers(after["findings"])}
    return [f for f in blockers(before["findings"]) if f["check"] in ran and identity(f) not in still_open]


def identity(finding: FindingRecord) -> tuple[str, str]:
    return finding["check"], finding["subject"] or " ".join(finding["issue"].casefold().split())


def _without_layout(draft: str) -> str:
    return re.sub(r"\s+", "", draft)
