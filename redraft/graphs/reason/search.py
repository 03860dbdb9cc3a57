"""Where a step-by-step search goes next."""

from redraft.decisions.verdicts import quoted_in
from redraft.graphs.reason.state import DeadEnd, ReasoningStep, Search
from redraft.state.report import Iteration, blockers

FIRST_STEPS_TRIED = 3


def new_search() -> Search:
    return {"path": [], "dead_ends": [], "proposed": 0, "furthest": [], "guidance_heard": 0}


def forward(search: Search, step: Iteration) -> Search:
    taken: ReasoningStep = {
        "text": step["draft"],
        "faults": blockers(step["findings"]),
        "dispute": step["dispute"],
        "tool_calls": step["tool_calls"],
    }
    path = [*search["path"], taken]
    return {**search, "path": path, "furthest": max(path, search["furthest"], key=len)}


def back(search: Search, depth: int, rejected: Iteration) -> Search:
    """Keeps `depth` steps, and remembers what came next as a dead end."""
    path = search["path"]
    why = " ".join(finding["issue"] for finding in blockers(rejected["findings"]))
    dead_end: DeadEnd = {"depth": depth, "text": path[depth]["text"] if path else rejected["draft"], "why": why}
    # What failed further along says nothing once the steps before it have changed.
    kept = [earlier for earlier in search["dead_ends"] if earlier["depth"] <= depth]
    return {**search, "path": path[:depth], "dead_ends": [*kept, dead_end]}


def first_at_fault(path: list[ReasoningStep], solution: Iteration) -> int:
    """The index of the first step that a finding quotes; else of the last step."""
    quotes = [finding["quote"] for finding in blockers(solution["findings"])]
    blamed = (index for index, step in enumerate(path) if any(quoted_in(quote, step["text"]) for quote in quotes))
    return next(blamed, max(0, len(path) - 1))


def dead_ends_here(search: Search) -> list[DeadEnd]:
    return [dead_end for dead_end in search["dead_ends"] if dead_end["depth"] == len(search["path"])]


def is_stuck(search: Search) -> bool:
    return not search["path"] and len(search["dead_ends"]) >= FIRST_STEPS_TRIED
