"""Gets the next draft: from a model, or ready-made from the caller, a repair or a person."""

from functools import partial

from redraft.decisions.drafts import Parts, split_reply
from redraft.decisions.histories import conversation, user
from redraft.decisions.outcomes import with_result
from redraft.decisions.ranking import digest
from redraft.models.agent import Agent
from redraft.models.replies import EMPTY
from redraft.models.request import Reply, Request
from redraft.models.role import ResolvedRole
from redraft.prompts import producer as prompts
from redraft.prompts import transcript
from redraft.runtime.budget import Stopped
from redraft.runtime.node import NodeContext
from redraft.state.findings import CheckResult, Finding
from redraft.state.report import REPLY, Iteration, ToolCall, new_iteration
from redraft.state.run import LoopState, Stop, Update

CANNOT_OBJECT = "A typed answer has no room for an objection. Rule on whether the finding holds."


async def producer(state: LoopState, node: NodeContext) -> Update:
    run, origin, ready = state["run"], state["move"]["origin"], state["move"]["draft"]
    if ready is not None:
        return _pending({**new_iteration(ready, origin), "tool_calls": _calls_so_far(state)}, state, node)
    role = "producer" if origin == "first" else "reviser"
    writer = node.loop.producer(run) if origin == "first" else node.loop.reviser(run)
    try:
        reply = await node.ask(role, writer, request_for(writer, state, node))
    except Stopped as stop:
        return failed(stop.halt, node)
    calls = [*_given_calls(state), *reply.tool_calls] if isinstance(writer.model, Agent) else _calls_so_far(state)
    return drafted(reply, calls, state, node)


def request_for(writer: ResolvedRole, state: LoopState, node: NodeContext) -> Request:
    run, recipe, is_agent = state["run"], node.loop.recipe, isinstance(writer.model, Agent)
    output_type = None if is_agent else node.loop.output_type(state["iterations"])
    opening = prompts.request(run, state["guidance"])
    turns = conversation(
        prompts.system(recipe.brief, writer.instructions, run),
        user(opening),
        user(prompts.tool_results(_given_calls(state) if is_agent else _calls_so_far(state))),
        user(prompts.typed(output_type.json_schema()) if output_type else ""),
        *state["producer_history"],
    )
    return Request(
        turns, language=recipe.language, sample=_sample(state), opening=opening, stream=node.loop.streams_drafts
    )


def drafted(reply: Reply, calls: list[ToolCall], state: LoopState, node: NodeContext, *, as_is: bool = False) -> Update:
    """The update for a reply that rests on those tool calls. Unless it is taken `as_is`, the talk is split from it."""
    run, recipe, origin = state["run"], node.loop.recipe, state["move"]["origin"]
    previous = state["iterations"][-1]["draft"] if origin == "revision" else None
    typed = bool(reply.type_name or node.loop.output_type(state["iterations"]))
    parts = Parts(reply.text.strip(), "", "")
    if not as_is and not reply.type_name:
        language = "json" if typed else recipe.language
        parts = split_reply(reply.text, language, partial(recipe.choose, run["inputs"]), previous)

    iteration = new_iteration(parts.draft, origin)
    iteration["notes"] = parts.notes
    iteration["dispute"] = parts.dispute or (CANNOT_OBJECT if typed and _was_disputable(state) else "")
    iteration["tool_calls"] = transcript.fitted_calls(calls, embedded=node.loop.has_embedded_role(run))
    if reply.type_name:
        iteration["type_name"] = reply.type_name
    if fault := reply.fault or (None if parts.draft.strip() else EMPTY):
        finding = Finding(fault, "Reply with the whole work, as briefly as the task allows.", kind="incomplete")
        iteration = with_result(iteration, REPLY, CheckResult([finding]))
    # Code and queries are always presented anew, so their messages are not kept.
    kept = reply.message and not recipe.language and not node.outer
    return {**_pending(iteration, state, node), **({"written": {digest(parts.draft): reply.message}} if kept else {})}


def failed(halt: Stop, node: NodeContext) -> Update:
    node.emit("producer", draft=None, **halt)
    return {"failures": [halt]}


def _pending(iteration: Iteration, state: LoopState, node: NodeContext) -> Update:
    provisional = state["run"]["settings"]["ship_first"] and state["iteration"] == 1
    node.emit("producer", draft=iteration["draft"], origin=iteration["origin"], provisional=provisional)
    return {"pending": [iteration]}


def _sample(state: LoopState) -> int:
    """Repairs take no number, so runs with and without them draw the same samples and can be compared."""
    if state["move"]["origin"] == "first":
        return state.get("candidate", 0)
    written = sum(iteration["origin"] != "repair" for iteration in state["iterations"])
    return state["run"]["settings"]["candidates"] - 1 + written


def _was_disputable(state: LoopState) -> bool:
    return any(finding["disputable"] for past in state["iterations"][-1:] for finding in past["findings"])


def _given_calls(state: LoopState) -> list[ToolCall]:
    thread = state["run"].get("background")
    return thread["tool_calls"] if thread else []


def _calls_so_far(state: LoopState) -> list[ToolCall]:
    """A draft that no agent wrote still rests on the calls that an agent made."""
    return (state["iterations"] and state["iterations"][-1]["tool_calls"]) or _given_calls(state)
