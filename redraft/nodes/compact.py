"""Rebuilds the producer's history from the record, so that prompts do not grow with the iterations."""

from redraft.decisions.histories import fresh_history, producer_history
from redraft.runtime.node import NodeContext
from redraft.state.run import LoopState, Update


async def compact(state: LoopState, node: NodeContext) -> Update:
    iterations, settings = state["iterations"], state["run"]["settings"]
    if state["move"]["origin"] == "fresh":
        turns = fresh_history(iterations, settings)
    else:
        turns = producer_history(iterations, settings, node.loop.recipe.language)
    node.emit("compact", characters=sum(len(turn["content"]) for turn in turns))
    return {"producer_history": turns}
