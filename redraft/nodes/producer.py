"""Gets the next draft: from a model, or ready-made from the caller, a repair or a person."""

from functools import partial

from redraft.decisions.drafts import split_reply
from redraft.decisions.histories import conversation, user
from redraft.decisions.outcomes import with_result
from redraft.models.agent import Agent
from redraft.models.replies import EMPTY
from redraft.models.request import Request
from redraft.prompts import producer as prompts
from redraft.runtime.budget import Stopped
from redraft.runtime.node import NodeContext
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import REPLY, Iteration, ToolCall, new_iteration
from redraft.state.run import LoopState, Update


async def producer(state: LoopState, node: NodeContext) -> Update:
    origin, ready = state["move"]["origin"], state["move"]["draft"]
    try:
        iteration = await _write(state, node) if ready is None else new_iteration(ready, origin)
    except Stopped as stop:
        node.emit("producer", draft=None, **stop.halt)
        return {"failures": [stop.halt]}
    if not iteration["tool_calls"] and (ready is not None or not _is_agent(state, node)):
        iteration["tool_calls"] = _earlier_tool_calls(state)
    provisional = state["run"]["settings"]["ship_first"] and state["iteration"] == 1
    node.emit("producer", draft=iteration["draft"], origin=origin, provisional=provisional)
    return {"pending": [iteration]}


async def _write(state: LoopState, node: NodeContext) -> Iteration:
    run, recipe, origin = state["run"], node.loop.recipe, state["move"]["origin"]
    role = "producer" if origin == "first" else "reviser"
    writer = node.loop.producer(run) if origin == "first" else node.loop.reviser(run)
    turns = conversation(
        prompts.system(recipe.brief, writer.instructions, run),
        user(prompts.request(run, state["guidance"])),
        user("" if _is_agent(state, node) else prompts.tool_results(_earlier_tool_calls(state))),
        *state["producer_history"],
    )
    reply = await node.ask(role, writer, Request(turns, language=recipe.language, sample=_sample(state)))

    previous = state["iterations"][-1]["draft"] if origin == "revision" else None
    parts = split_reply(reply.text, recipe.language, partial(recipe.choose, run["inputs"]), previous)
    iteration = new_iteration(parts.draft, origin)
    iteration.update({"notes": parts.notes, "dispute": parts.dispute, "tool_calls": reply.tool_calls})
    if fault := reply.fault or (None if parts.draft.strip() else EMPTY):
        finding = Finding(fault, "Reply with the whole work, as briefly as the task allows.", kind="incomplete")
        return with_result(iteration, REPLY, CheckResult([finding]))
    return iteration


def _sample(state: LoopState) -> int:
    """Repairs take no number, so runs with and without them draw the same samples and can be compared."""
    if state["move"]["origin"] == "first":
        return state.get("candidate", 0)
    written = sum(iteration["origin"] != "repair" for iteration in state["iterations"])
    return state["run"]["settings"]["candidates"] - 1 + written


def _is_agent(state: LoopState, node: NodeContext) -> bool:
    return isinstance(node.loop.reviser(state["run"]).model, Agent)


def _earlier_tool_calls(state: LoopState) -> list[ToolCall]:
    """A draft that no agent wrote still rests on the calls that an agent made."""
    return state["iterations"][-1]["tool_calls"] if state["iterations"] else []
