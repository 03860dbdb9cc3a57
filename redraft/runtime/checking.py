"""Runs the checks on one draft, and compares it with the second opinions."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from langgraph.errors import GraphBubbleUp

from redraft.checks.base import Check, as_result, bound
from redraft.checks.wholeness import doubts
from redraft.decisions.outcomes import proofs, unchecked, with_error, with_result, with_usage
from redraft.decisions.ranking import is_placeholder
from redraft.decisions.rulings import with_earlier_rulings
from redraft.errors import UnavailableError
from redraft.models.failures import one_line
from redraft.models.typed import plain_value
from redraft.runtime.budget import Stopped
from redraft.runtime.metering import metered
from redraft.runtime.node import NodeContext
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import REPLY, SECOND_OPINION, UNAVAILABLE, WHOLE_DRAFT, Iteration, add_usage, no_usage
from redraft.state.run import LoopState

OPINION_CHARS = 4000


async def run_checks(
    iteration: Iteration, state: LoopState, node: NodeContext, rivals: Sequence[Iteration] = ()
) -> Iteration:
    earlier = [*state["iterations"], *rivals]
    checked = await objective_checks(iteration, earlier, state, node)
    if node.loop.has_opinions and not proofs(checked):
        checked = await _against_opinions(checked, earlier, state, node)
    # A draft that was joined from parts brings their rulings with it.
    return with_earlier_rulings(checked, [*earlier, iteration])


async def objective_checks(
    iteration: Iteration, earlier: Sequence[Iteration], state: LoopState, node: NodeContext
) -> Iteration:
    inputs = state["run"]["inputs"]
    iteration = unchecked(iteration, node.loop.check_names(state["run"]))
    if any(check["name"] == REPLY for check in iteration["checks"]):
        return iteration
    if is_placeholder(iteration["draft"]):
        finding = Finding("The draft is only a placeholder.", kind="incomplete")
        return with_result(iteration, REPLY, CheckResult([finding]))
    available: dict[str, Any] = {"inputs": inputs, "tool_calls": iteration["tool_calls"]}
    if output_type := node.loop.output_type([*earlier, iteration]):
        try:
            available["value"] = output_type.parse(iteration["draft"], iteration.get("type_name", ""))
        except ValueError as error:
            finding = Finding(f"The answer is not of the type that was asked for. {error}", kind="wrong_type")
            return with_result(iteration, REPLY, CheckResult([finding]))
    elif node.loop.recipe.language == "json":
        available["value"] = plain_value(iteration["draft"])
    if found := list(doubts(iteration["draft"], prose=not node.loop.recipe.language)):
        iteration = with_result(iteration, WHOLE_DRAFT, CheckResult(found))
    with metered(node.budget) as meter:
        for check in node.loop.checks(inputs):
            try:
                judged = await _run(check, iteration, {**available, "iterations": [*earlier, iteration]}, node)
                iteration = with_usage(judged, check.name, meter.take())
            except Stopped:
                break
            if check.gate and any(finding["check"] == check.name for finding in proofs(iteration)):
                break
    return iteration


async def _run(check: Check, iteration: Iteration, available: dict[str, Any], node: NodeContext) -> Iteration:
    function = bound(check, iteration["draft"], **available)
    try:
        return with_result(iteration, check.name, as_result(await node.call(function)))
    except (Stopped, GraphBubbleUp):
        raise
    except UnavailableError as error:
        return with_error(iteration, check.name, one_line(error), UNAVAILABLE)
    except (Exception, SystemExit) as error:
        issue = f"The check {check.name} crashed with {type(error).__name__}: {one_line(error)}"
        return with_error(iteration, check.name, issue)


async def _against_opinions(
    iteration: Iteration, earlier: Sequence[Iteration], state: LoopState, node: NodeContext
) -> Iteration:
    """Any difference is a suspicion: which of the two is right, only the critic can say."""
    opinions = state.get("opinions", [])
    compare = partial(node.loop.recipe.compare, state["run"]["inputs"], iteration["draft"])
    differences, faults = [], [opinion["fault"] for opinion in opinions if opinion["fault"]]
    with metered(node.budget):
        for opinion in (opinion for opinion in opinions if not opinion["fault"]):
            try:
                differences.append((opinion["draft"], await node.call(partial(compare, opinion["draft"]))))
            except Stopped:
                return iteration
            except Exception as error:
                faults.append(f"It could not be compared: {one_line(error)}")
    if differences:
        iteration = with_result(iteration, SECOND_OPINION, _compared(differences, faults))
    else:
        issue = " ".join(["No second opinion could be used.", *faults[:1]])
        iteration = with_error(iteration, SECOND_OPINION, issue, UNAVAILABLE)  # They are drawn only once.
    if any(SECOND_OPINION in past.get("spent", {}) for past in earlier):
        return iteration
    return with_usage(iteration, SECOND_OPINION, reduce(add_usage, (each["usage"] for each in opinions), no_usage()))


def _compared(differences: list[tuple[str, object]], faults: list[str]) -> CheckResult:
    """Anything but `None` is a difference, so that a comparison which returns `False` cannot pass a draft."""
    differing = {str(difference): opinion for opinion, difference in differences if difference is not None}
    agreeing = sum(difference is None for _, difference in differences)
    fix = "Work out from the task which is right. The other may be the wrong one."
    findings = [
        Finding(f"An independent solution differs: {difference}", fix, kind=SECOND_OPINION, suspicion=True)
        for difference in differing
    ]
    if faults:
        note = f"{len(faults)} of {len(faults) + len(differences)} second opinions could not be used."
        findings.append(Finding(note, severity="advisory", kind="unused_opinion"))
    evidence = [f"{agreeing} of {len(differences)} independent solutions give the same result as the draft."]
    evidence += [f"One that does not:\n{opinion[:OPINION_CHARS]}" for opinion in differing.values()]
    return CheckResult(findings, agreeing / len(differences), "\n".join(evidence))
