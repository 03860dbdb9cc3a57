"""Has other models solve the task, beside the first draft and blind to it."""

from functools import partial

from redraft.decisions.drafts import split_reply
from redraft.decisions.histories import conversation, user
from redraft.decisions.outcomes import proofs
from redraft.models.request import Request
from redraft.models.role import ResolvedRole
from redraft.prompts import producer as prompts
from redraft.runtime.budget import Stopped
from redraft.runtime.checking import objective_checks
from redraft.runtime.node import NodeContext
from redraft.state.report import new_iteration, no_usage
from redraft.state.run import LoopState, Opinion, Update

FIRST_SAMPLE = 1000
"""Past any draft's number, so that the producer's own model gives a new sample, not the first draft again."""


async def second_opinion(state: LoopState, node: NodeContext) -> Update:
    roles = [] if state["skip"] else node.loop.opinions(state["run"])
    opinions = await node.gather([_draw(role, FIRST_SAMPLE + place, state, node) for place, role in enumerate(roles)])
    node.emit("second_opinion", opinions=opinions)
    return {"opinions": opinions}


async def _draw(role: ResolvedRole, sample: int, state: LoopState, node: NodeContext) -> Opinion:
    run, recipe = state["run"], node.loop.recipe
    turns = conversation(
        prompts.system(recipe.brief, role.instructions, run),
        user(prompts.request(run, [])),
        user(prompts.tool_results(run["background"]["tool_calls"] if "background" in run else [])),
    )
    try:
        reply = await node.ask("second_opinion", role, Request(turns, language=recipe.language, sample=sample))
    except Stopped as stop:
        fault = stop.halt["error"] or f"The {stop.halt['reason']} is spent."
        return {"model": role.model.name, "draft": "", "fault": fault, "usage": no_usage()}
    draft = split_reply(reply.text, recipe.language, partial(recipe.choose, run["inputs"])).draft
    opinion: Opinion = {"model": role.model.name, "draft": draft, "fault": reply.fault, "usage": reply.usage}
    if reply.fault:
        return opinion
    # As a given draft, since it is not one of the run's samples.
    checked = await objective_checks(new_iteration(draft, "given"), [], state, node)
    return {**opinion, "fault": next((finding["issue"] for finding in proofs(checked)), None)}
