"""Where each part of a long summary starts from, so that only the parts at fault are written again."""

from collections.abc import Sequence

from redraft.decisions.verdicts import quoted_in
from redraft.graphs.summary.clauses import Clause
from redraft.graphs.summary.prompts import FOLLOWS_TASK, FOR_AN_EXECUTIVE
from redraft.graphs.summary.recipe import OWN_CHECKS, document_of, faithful_id, style_of
from redraft.graphs.summary.state import PartResult
from redraft.state.report import CRITIC, FindingRecord, Iteration, blockers, new_iteration
from redraft.state.run import LoopState


def starts(state: LoopState) -> Sequence[str | PartResult]:
    """For each part: the text to judge first, or `""` to write it anew, or its record if it has passed."""
    document = document_of(state["run"]["inputs"])
    style = style_of(state["run"]["inputs"])
    if state["pending"]:
        return document.divide(state["pending"][0]["draft"], style)
    if not state["iterations"] or state["guidance"]:
        return [""] * len(document.parts)
    last = state["iterations"][-1]
    shares = document.divide(last["draft"], style)
    blamed = {index for fault in whole_faults(state) for index in _blame(fault, last, shares)}
    return [
        "" if index in blamed else share if _was_refused(last) else _passed(index, share, clauses, last)
        for index, (share, clauses) in enumerate(zip(shares, document.parts, strict=True))
    ]


def _was_refused(draft: Iteration) -> bool:
    """Whether it was handed in and failed the objective checks, so that no part of it has been judged."""
    failed = any(finding["check"] != CRITIC for finding in blockers(draft["findings"]))
    return failed and draft["origin"] in ("given", "edited", "repair") and not draft["rulings"]


def whole_faults(state: LoopState) -> list[FindingRecord]:
    """The last draft's blockers that a part's own loop would not find."""
    if not state["iterations"]:
        return []
    last = state["iterations"][-1]
    return [f for f in blockers(last["findings"]) if not (_was_refused(last) and f["check"] in OWN_CHECKS)]


def _blame(fault: FindingRecord, whole: Iteration, shares: list[str]) -> Sequence[int]:
    """The parts that hold a finding's quote. With none, any of them may be at fault."""
    # Length and audience are every part's doing, so there a quote is only an example.
    manner = {ruling["id"] for ruling in whole["rulings"] if ruling["criterion"] in (FOLLOWS_TASK, FOR_AN_EXECUTIVE)}
    quoted = [index for index, share in enumerate(shares) if quoted_in(fault["quote"], share)]
    return quoted if quoted and fault["subject"] not in manner else range(len(shares))


def _passed(index: int, share: str, clauses: Sequence[Clause], whole: Iteration) -> PartResult:
    ids = {faithful_id(clauses), *(clause.id for clause in clauses)}
    part = new_iteration(share, whole["origin"])
    part["checks"] = [
        {**check, "outcome": "passed", "share": 1.0}
        for check in whole["checks"]
        if check["name"] in (*OWN_CHECKS, CRITIC)
    ]
    part["rulings"] = [ruling for ruling in whole["rulings"] if ruling["id"] in ids]
    part["findings"] = [f for f in whole["findings"] if f["waived"] and quoted_in(f["quote"], share)]
    part["score"] = whole["score"]
    return {"index": index, "iterations": [part], "returned": 0, "first": 1, "halt": None}
