"""Chooses the next move: a repair, a revision, a fresh draft after a first stall, or the end after a second."""

from redraft.decisions.stalls import Stall, needs_other_calls, stall_in
from redraft.models.agent import Agent
from redraft.runtime.node import NodeContext
from redraft.state.run import LoopState, NextDraft, Update

ONLY_TOOLS = "No revision was tried: the fault is in the tool calls, and a new text would not mend it."


async def detect_stall(state: LoopState, node: NodeContext) -> Update:
    iterations, halt, earlier = state["iterations"], state["halt"], state["stall"]
    sampling = state["run"]["settings"]["strategy"] == "fresh"
    found = stall_in(iterations, independent=sampling)
    stall: Stall | None = found and ("oscillating" if earlier == "oscillating" else found)
    if stall and (halt["reason"] == "max_iterations" if halt else earlier):
        halt = {"reason": stall, "error": None}
    runs_anew = isinstance(node.loop.reviser(state["run"]).model, Agent)
    if not halt and not runs_anew and needs_other_calls(iterations[-1], can_add_calls=node.loop.reenters):
        halt = {"reason": "stalled", "error": ONLY_TOOLS}

    repair = iterations[-1]["repair"]
    move: NextDraft = {"origin": "fresh" if stall or sampling else "revision", "draft": None}
    if repair and all(repair != iteration["draft"] for iteration in iterations):
        move = {"origin": "repair", "draft": repair}
    node.emit("detect_stall", iteration=state["iteration"] - 1, stall=stall, next=None if halt else move["origin"])
    # Samples repeat by chance, so among them only two stalls in a row end the run.
    return {"move": move, "halt": halt, "stall": stall or (None if sampling else earlier)}
