"""Rebuilds the producer's history from the record, so that prompts do not grow with the iterations."""

from redraft.decisions.histories import fresh_history, producer_history
from redraft.prompts.producer import ANSWER_AGAIN, REVISE
from redraft.runtime.node import NodeContext
from redraft.state.run import LoopState, Update


async def compact(state: LoopState, node: NodeContext) -> Update:
    iterations, settings = state["iterations"], state["run"]["settings"]
    if state["move"]["origin"] == "fresh":
        turns = fresh_history(iterations, settings)
    else:
        loop = node.loop
        as_it_is = loop.reenters or loop.streams_drafts or loop.output_type(iterations)
        turns = producer_history(iterations, settings, loop.recipe.language, ANSWER_AGAIN if as_it_is else REVISE)
    node.emit("compact", characters=sum(len(turn["content"]) for turn in turns))
    return {"producer_history": turns}
