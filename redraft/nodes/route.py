"""Decides whether a request deserves reflection. In doubt, it does."""

from functools import partial

from redraft.decisions.histories import conversation, user
from redraft.models.request import Request
from redraft.models.role import Player
from redraft.prompts import router
from redraft.prompts.fence import fenced
from redraft.runtime.step import Step
from redraft.state.loop import LoopState, Update


async def route(state: LoopState, step: Step) -> Update:
    # Whoever hands in a draft wants it judged.
    skip = state["move"]["origin"] == "first" and await _is_trivial(state["run"]["inputs"]["task"], step)
    step.emit("route", reflect=not skip)
    return {"skip": skip}


async def _is_trivial(task: str, step: Step) -> bool:
    judge = step.loop.router
    try:
        if isinstance(judge, Player):
            reply = await step.ask("router", judge, Request(conversation(router.BRIEF, user(fenced("request", task)))))
            return reply.text.strip() == router.SKIP
        return judge is not None and not await step.call(partial(judge, task))
    except Exception:
        return False
