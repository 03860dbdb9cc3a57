"""The nodes of the search: where it sets out from, one proposed step, and where that leads."""

import sys

from redraft.graphs.compiled import Graph
from redraft.graphs.reason import search as moves
from redraft.graphs.reason.answers import answer_in
from redraft.graphs.reason.checks import without_label
from redraft.graphs.reason.prompts import numbered
from redraft.graphs.reason.recipe import StepInput
from redraft.graphs.reason.state import Proposal, ReasoningStep, Search, SearchState
from redraft.nodes.producer import producer
from redraft.runtime.checking import run_checks
from redraft.runtime.node import NodeContext
from redraft.state.report import Iteration, new_iteration
from redraft.state.run import Stop, Update

DRAFTS_OF_A_STEP = 2
JUDGED_AND_FAILED = ("max_iterations", "stalled", "oscillating")
STEPS_TO_FINISH = 10
"""Enough of LangGraph's recursion limit to judge a solution and report."""


async def backtrack(state: SearchState, node: NodeContext) -> Update:
    """Sets out from the start, or from the step before a failed solution went wrong."""
    if not state["iterations"]:  # Which also clears the last run's search from the thread.
        return {"search": moves.new_search(), "proposal": None}
    if state["move"]["draft"] is not None:
        return {}
    search, failed = state["search"], state["iterations"][-1]
    if len(state["guidance"]) > search["guidance_heard"]:
        return {"search": {**moves.new_search(), "guidance_heard": len(state["guidance"])}}
    depth = 0 if state["stall"] else moves.first_at_fault(search["path"], failed)
    node.emit("note", text=f"back to step {depth + 1}")
    return {"search": moves.back(search, depth, failed)}


async def step(state: SearchState, node: NodeContext, graph: Graph) -> Update:
    """Has the subgraph propose one step, and judge it."""
    run, search = state["run"], state["search"]
    inputs: StepInput = {
        "task": run["inputs"]["task"],
        "background": run["context"],
        "wishes": [*run["inputs"]["criteria"], *state["guidance"]],
        "steps": [taken["text"] for taken in search["path"]],
        "dead_ends": [(dead_end["text"], dead_end["why"]) for dead_end in moves.dead_ends_here(search)],
    }
    report = await node.run_inner(
        graph,
        inputs,
        max_iterations=min(DRAFTS_OF_A_STEP, run["settings"]["max_iterations"]),
        target_score=None,
        one_pass=False,
        max_input_chars=sys.maxsize,  # The caller's part has been measured, and the rest is the model's own.
    )
    best = report["iterations"][report["best_iteration"] - 1] if report["best_iteration"] else None
    proposal: Proposal = {"best": best, "stop": {"reason": report["stop_reason"], "error": report["error"]}}
    return {"proposal": proposal, "search": {**search, "proposed": search["proposed"] + 1}}


async def advance(state: SearchState, node: NodeContext) -> Update:
    """Takes the proposed step, or goes back by one if it failed. Then it hands over a solution, or asks for a step."""
    if _takes_no_search(state):
        whole = await producer(state, node)
        return {"halt": whole["failures"][0]} if "failures" in whole else whole
    search, stop = (
        _moved(state["search"], proposal, node) if (proposal := state.get("proposal")) else (state["search"], None)
    )
    update = {"search": search, "proposal": None}
    if proposal and proposal["stop"]["reason"] == "passed" and answer_in(search["path"][-1]["text"]) is not None:
        solution = _solution(search, search["path"], state)
        provisional = state["run"]["settings"]["ship_first"] and state["iteration"] == 1
        node.emit("producer", draft=solution["draft"], origin=solution["origin"], provisional=provisional)
        return {**update, "pending": [solution]}
    if stop := stop or _end_of_search(search, state, node):
        return update | await _give_up(search, stop, state, node)
    return update


def _takes_no_search(state: SearchState) -> bool:
    """The next solution is ready-made (the caller's, a repair or a person's), or is to be drafted in one call."""
    whole_first = state["run"]["inputs"].get("whole_first", False) and not state["iterations"]
    return whole_first or state["move"]["draft"] is not None


def _moved(search: Search, proposal: Proposal, node: NodeContext) -> tuple[Search, Stop | None]:
    """The search after that proposal, and why it cannot go on, if it cannot."""
    stop = proposal["stop"]
    if not proposal["best"]:
        return search, stop
    best: Iteration = {**proposal["best"], "draft": without_label(proposal["best"]["draft"])}
    onward = moves.forward(search, best)
    if stop["reason"] == "passed":
        node.emit("note", text=f"step {len(onward['path'])}: {best['draft']}")
        return onward, None
    if best["draft"]:
        search = {**search, "furthest": onward["furthest"]}
    if stop["reason"] not in JUDGED_AND_FAILED:
        return search, stop
    search = moves.back(search, max(0, len(search["path"]) - 1), best)
    node.emit("note", text=f"step {len(onward['path'])} failed: {search['dead_ends'][-1]['why']}")
    return search, None


def _end_of_search(search: Search, state: SearchState, node: NodeContext) -> Stop | None:
    if spent := node.budget.spent():
        return {"reason": spent, "error": None}
    if moves.is_stuck(search):
        return {"reason": "stalled", "error": None}
    if search["proposed"] >= state["run"]["inputs"]["max_steps"] or state["steps_left"] < STEPS_TO_FINISH:
        return {"reason": "max_iterations", "error": None}
    return None


async def _give_up(search: Search, halt: Stop, state: SearchState, node: NodeContext) -> Update:
    """Unfinished work is better than none. It is checked, so that the report says what it lacks."""
    path = search["furthest"]
    if state["iterations"] or not path:
        return {"halt": halt}
    unfinished = await run_checks(_solution(search, path, state), state, node)
    # The whole may pass checks that its last step failed: a cut-off step, for one, looks like any other.
    known = {finding["issue"] for finding in unfinished["findings"]}
    unfinished["findings"] += [fault for fault in path[-1]["faults"] if fault["issue"] not in known]
    usage = node.budget.total()
    return {"halt": halt, "iterations": [{**unfinished, "usage": usage, "seconds": usage["seconds"]}]}


def _solution(search: Search, path: list[ReasoningStep], state: SearchState) -> Iteration:
    return {
        **new_iteration(numbered([taken["text"] for taken in path]), state["move"]["origin"]),
        "notes": "\n".join(f"Abandoned: {end['text']} ({end['why']})" for end in search["dead_ends"]),
        "dispute": "\n".join(taken["dispute"] for taken in path if taken["dispute"]),
        "tool_calls": [call for taken in path for call in taken["tool_calls"]],
    }
