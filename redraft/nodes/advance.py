"""Has an inner loop propose and judge one step. A step that fails sends the search back by one."""

import sys
from typing import Any

from langchain_core.runnables import Runnable

from redraft.checks.solution import answer_in, without_label
from redraft.decisions import search as moves
from redraft.nodes.checks import run_checks
from redraft.nodes.producer import producer
from redraft.prompts.reason import numbered
from redraft.runtime.step import NodeFunction, Step
from redraft.state.loop import Halt, Update
from redraft.state.report import Iteration, Report, new_iteration
from redraft.state.search import Search, SearchState, Stride

DRAFTS_OF_A_STEP = 2
JUDGED_AND_FAILED = ("max_iterations", "stalled", "oscillating")
STEPS_TO_FINISH = 10
"""Enough of LangGraph's recursion limit to judge a solution and report."""


def advancing(step_loop: Runnable[Any, Any]) -> NodeFunction:
    async def advance(state: SearchState, step: Step) -> Update:
        if state["move"]["draft"] is not None:  # The caller's, a repair or a person's: a whole solution.
            return await producer(state, step)
        if halt := _end_of_search(state, step):
            return await _give_up(state["search"], halt, state, step)

        report = await _propose(step_loop, state, step)
        search: Search = {**state["search"], "proposed": state["search"]["proposed"] + 1}
        halt = {"reason": report["stop_reason"], "error": report["error"]}
        if not report["best_iteration"]:
            return await _give_up(search, halt, state, step)
        proposal = report["iterations"][report["best_iteration"] - 1]
        proposal = {**proposal, "draft": without_label(proposal["draft"])}

        onward = moves.forward(search, proposal)
        if report["status"] == "verified":
            return _take(onward, state, step)
        search["furthest"] = onward["furthest"] if proposal["draft"] else search["furthest"]
        if halt["reason"] not in JUDGED_AND_FAILED:
            return await _give_up(search, halt, state, step)
        search = moves.back(search, max(0, len(search["path"]) - 1), proposal)
        step.emit("note", text=f"step {len(onward['path'])} failed: {search['dead_ends'][-1]['why']}")
        return {"search": search}

    return advance


async def _propose(step_loop: Runnable[Any, Any], state: SearchState, step: Step) -> Report:
    run, search = state["run"], state["search"]
    inputs = {
        "task": run["inputs"]["task"],
        "background": run["context"],
        "wishes": [*run["inputs"]["criteria"], *state["guidance"]],
        "steps": [stride["text"] for stride in search["path"]],
        "dead_ends": [(dead_end["text"], dead_end["why"]) for dead_end in moves.dead_ends_here(search)],
    }
    return await step.reflect(
        step_loop,
        inputs,
        max_iterations=min(DRAFTS_OF_A_STEP, run["settings"]["max_iterations"]),
        target_score=None,
        one_pass=False,
        max_input_chars=sys.maxsize,  # The caller's part has been measured, and the rest is the model's own.
    )


def _take(search: Search, state: SearchState, step: Step) -> Update:
    path = search["path"]
    step.emit("note", text=f"step {len(path)}: {path[-1]['text']}")
    if answer_in(path[-1]["text"]) is None:
        return {"search": search}
    solution = _solution(path, state)
    provisional = state["run"]["settings"]["ship_first"] and state["iteration"] == 1
    step.emit("producer", draft=solution["draft"], origin=solution["origin"], provisional=provisional)
    return {"search": search, "pending": [solution]}


def _end_of_search(state: SearchState, step: Step) -> Halt | None:
    search = state["search"]
    if spent := step.budget.spent():
        return {"reason": spent, "error": None}
    if moves.is_stuck(search):
        return {"reason": "stalled", "error": None}
    if search["proposed"] >= state["run"]["inputs"]["max_steps"] or state["steps_left"] < STEPS_TO_FINISH:
        return {"reason": "max_iterations", "error": None}
    return None


async def _give_up(search: Search, halt: Halt, state: SearchState, step: Step) -> Update:
    """Unfinished work is better than none. It is checked, so that the report says what it lacks."""
    path = search["furthest"]
    if state["iterations"] or not path:
        return {"halt": halt}
    unfinished = await run_checks(_solution(path, state), state, step)
    # The whole may pass checks that its last step failed: a cut-off step, for one, looks like any other.
    known = {finding["issue"] for finding in unfinished["findings"]}
    unfinished["findings"] += [fault for fault in path[-1]["faults"] if fault["issue"] not in known]
    usage = step.budget.total()
    return {"halt": halt, "iterations": [{**unfinished, "usage": usage, "seconds": usage["seconds"]}]}


def _solution(path: list[Stride], state: SearchState) -> Iteration:
    return {
        **new_iteration(numbered([stride["text"] for stride in path]), state["move"]["origin"]),
        "notes": "\n".join(f"Abandoned: {end['text']} ({end['why']})" for end in state["search"]["dead_ends"]),
        "dispute": "\n".join(stride["dispute"] for stride in path if stride["dispute"]),
        "tool_calls": [call for stride in path for call in stride["tool_calls"]],
    }
