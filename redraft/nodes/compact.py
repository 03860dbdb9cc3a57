"""Rebuilds the producer's history from the record, so that prompts do not grow with the iterations."""

from langgraph.types import Overwrite

from redraft.decisions.histories import fresh_history, producer_history
from redraft.decisions.ranking import best, digest
from redraft.prompts.producer import ANSWER_AGAIN, REVISE
from redraft.runtime.node import NodeContext
from redraft.state.overflow import LATEST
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
    return {"producer_history": turns, **_fewer_messages(state)}


def _fewer_messages(state: LoopState) -> Update:
    """Every step would store them all again. A long run keeps those of the drafts that may yet be its answer."""
    iterations, written = state["iterations"], state.get("written", {})
    if len(written) <= LATEST:
        return {}
    wanted = {digest(each["draft"]) for each in (iterations[0], iterations[best(iterations)], iterations[-1])}
    return {"written": Overwrite({key: message for key, message in written.items() if key in wanted})}
