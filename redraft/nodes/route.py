"""Decides whether a request deserves reflection. In doubt, it does."""

from functools import partial

from redraft.decisions.histories import conversation, user
from redraft.models.request import Request
from redraft.models.role import ResolvedRole
from redraft.prompts import router
from redraft.prompts.fence import fenced
from redraft.runtime.node import NodeContext
from redraft.state.run import LoopState, Update


async def route(state: LoopState, node: NodeContext) -> Update:
    # Whoever hands in a draft wants it judged.
    skip = state["move"]["origin"] == "first" and await _is_trivial(state["run"]["inputs"]["task"], node)
    node.emit("route", reflect=not skip)
    return {"skip": skip}


async def _is_trivial(task: str, node: NodeContext) -> bool:
    judge = node.loop.router
    try:
        if isinstance(judge, ResolvedRole):
            reply = await node.ask("router", judge, Request(conversation(router.BRIEF, user(fenced("request", task)))))
            return reply.text.strip() == router.SKIP
        return judge is not None and not await node.call(partial(judge, task))
    except Exception:
        return False
