"""Runs the objective checks, all of them, on this lap's drafts."""

from collections.abc import Sequence

from langgraph.errors import GraphBubbleUp
from langgraph.types import Overwrite

from redraft.checks.base import Check, as_result, bound
from redraft.decisions.outcomes import unchecked, with_error, with_result
from redraft.decisions.ranking import is_placeholder
from redraft.models.failures import one_line
from redraft.runtime.budget import Stopped
from redraft.runtime.node import NodeContext
from redraft.runtime.recipe import Inputs
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import REPLY, Iteration, new_iteration
from redraft.state.run import LoopState, Update


async def checks(state: LoopState, node: NodeContext) -> Update:
    drafts = [new_iteration(state["draft"], "edited")] if state.get("draft") else state["pending"]
    checked: list[Iteration] = []
    for draft in drafts:
        checked.append(iteration := await run_checks(draft, state, node, checked))
        node.emit("checks", checks=iteration["checks"], findings=iteration["findings"])
    return {"pending": Overwrite(checked)}


async def run_checks(
    iteration: Iteration, state: LoopState, node: NodeContext, rivals: Sequence[Iteration] = ()
) -> Iteration:
    inputs, earlier = state["run"]["inputs"], [*state["iterations"], *rivals]
    iteration = unchecked(iteration, node.loop.check_names(state["run"]))
    if any(check["name"] == REPLY for check in iteration["checks"]):
        return iteration
    if is_placeholder(iteration["draft"]):
        return with_result(
            iteration, REPLY, CheckResult([Finding("The draft is only a placeholder.", kind="incomplete")])
        )
    for check in node.loop.checks(inputs):
        try:
            iteration, passed = await _run(check, iteration, inputs, earlier, node)
        except Stopped:
            break
        if check.gate and not passed:
            break
    return iteration


async def _run(
    check: Check, iteration: Iteration, inputs: Inputs, earlier: list[Iteration], node: NodeContext
) -> tuple[Iteration, bool]:
    available = {"inputs": inputs, "tool_calls": iteration["tool_calls"], "iterations": [*earlier, iteration]}
    function = bound(check, iteration["draft"], **available)
    try:
        result = as_result(await node.call(function))
    except (Stopped, GraphBubbleUp):
        raise
    except (Exception, SystemExit) as error:
        issue = f"The check {check.name} crashed with {type(error).__name__}: {one_line(error)}"
        return with_error(iteration, check.name, issue), False
    return with_result(iteration, check.name, result), result.passed
