"""Runs the loop on each part of a long summary, and rewrites only the parts that are at fault."""

from collections.abc import Sequence
from typing import Any

from redraft.checks.coverage.clauses import Clause
from redraft.decisions.verdicts import quoted_in
from redraft.graphs.frame import Graph
from redraft.graphs.summary_merge import Track, track_of
from redraft.graphs.summary_recipes import OWN_CHECKS, document_of, faithful_id
from redraft.prompts.summary import about_the_whole
from redraft.runtime.step import Step
from redraft.state.loop import LoopState
from redraft.state.report import CRITIC, FindingRecord, Iteration, blockers, new_iteration

PARALLEL_PARTS = 8


async def run_parts(part_loop: Graph, state: LoopState, step: Step) -> list[Track]:
    inputs = state["run"]["inputs"]
    faults = _whole_faults(state)
    shared = {name: inputs[name] for name in ("task", "source", "part_chars")}
    shared["about_the_whole"] = about_the_whole(inputs["criteria"], state["guidance"], faults)
    starts = _starts(state, faults)
    tracks = {index: start for index, start in enumerate(starts) if isinstance(start, Track)}
    waiting = iter([index for index in range(len(starts)) if index not in tracks])
    laps = state["last_iteration"] - state["iteration"] + 1

    async def work() -> None:
        for index in waiting:
            # A share of the last draft is judged again for free, so that its revision has findings to go by.
            old = int(bool(starts[index]) and state["move"]["draft"] is None)
            request: dict[str, Any] = {**shared, "part": index, "draft": starts[index]}
            report = await step.reflect(part_loop, request, part=index, max_iterations=laps + old)
            tracks[index] = track_of(report, old)
            step.emit("note", text=f"part {index + 1} of {len(starts)}: {report['stop_reason']}")

    # The embedded engine answers one call at a time, and a call's timeout runs while it queues.
    workers = 1 if step.loop.producer(state["run"]).model.embedded else PARALLEL_PARTS
    await step.gather([work() for _ in range(workers)])
    return [tracks[index] for index in range(len(starts))]


def _starts(state: LoopState, faults: list[FindingRecord]) -> Sequence[str | Track]:
    """For each part: the text to judge first, or `""` to write it anew, or its record if it has passed."""
    document = document_of(state["run"]["inputs"])
    if (given := state["move"]["draft"]) is not None:
        return document.divide(given)
    if not state["iterations"] or state["guidance"]:
        return [""] * len(document.parts)
    last = state["iterations"][-1]
    shares = document.divide(last["draft"])
    blamed = {index for fault in faults for index in _blame(fault, shares)}
    return [
        "" if index in blamed else share if _was_refused(last) else _passed(share, clauses, last)
        for index, (share, clauses) in enumerate(zip(shares, document.parts, strict=True))
    ]


def _was_refused(draft: Iteration) -> bool:
    """Whether it was handed in and failed the objective checks, so that no part of it has been judged."""
    failed = any(finding["check"] != CRITIC for finding in blockers(draft["findings"]))
    return failed and draft["origin"] in ("given", "edited", "repair") and not draft["rulings"]


def _whole_faults(state: LoopState) -> list[FindingRecord]:
    """The last draft's blockers that a part's own loop would not find."""
    if not state["iterations"]:
        return []
    last = state["iterations"][-1]
    return [f for f in blockers(last["findings"]) if not (_was_refused(last) and f["check"] in OWN_CHECKS)]


def _blame(fault: FindingRecord, shares: list[str]) -> Sequence[int]:
    """The parts that hold a finding's quote. With none, any of them may be at fault."""
    return [index for index, share in enumerate(shares) if quoted_in(fault["quote"], share)] or range(len(shares))


def _passed(share: str, clauses: Sequence[Clause], whole: Iteration) -> Track:
    ids = {faithful_id(clauses), *(clause.id for clause in clauses)}
    part = new_iteration(share, whole["origin"])
    part["checks"] = [
        {**check, "outcome": "passed", "share": 1.0}
        for check in whole["checks"]
        if check["name"] in (*OWN_CHECKS, CRITIC)
    ]
    part["rulings"] = [ruling for ruling in whole["rulings"] if ruling["id"] in ids]
    part["score"] = whole["score"]
    return Track([part], first=1)
