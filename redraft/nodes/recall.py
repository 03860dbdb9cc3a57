"""Gives a new run its standing instructions and, if it asks for them, lessons from earlier runs."""

import time

from redraft.memory.recall import recall
from redraft.prompts import memory as prompts
from redraft.runtime.node import NodeContext
from redraft.runtime.storage import StoreFailed, with_store
from redraft.state.run import Run

SECONDS = 2
SHARE_OF_BUDGET = 0.25
NO_STORE = "Memory is on, but there is no store to recall from."
NO_CRITIC = "There is no critic, so the standing criteria were not judged."


async def recalled(run: Run, node: NodeContext) -> Run:
    wanted = run["settings"]["memory"]
    if node.runtime.store is None:
        return _warned(run, NO_STORE) if wanted else run
    left = node.budget.seconds_left()
    try:
        found = await with_store(
            node,
            lambda record_store, memory: recall(record_store, run["inputs"], memory, time.time(), lessons=wanted),
            SECONDS if left is None else min(SECONDS, left * SHARE_OF_BUDGET),
        )
    except StoreFailed as failure:
        return _warned(run, f"This ran without lessons or standing instructions: {failure}")
    run = {**run, "lessons": found.lessons, "standing_brief": prompts.standing(found.brief)}
    if found.rubric and not node.loop.critics(run):
        return _warned(run, NO_CRITIC)
    return {**run, "standing_rubric": found.rubric}


def _warned(run: Run, warning: str) -> Run:
    return {**run, "warnings": [*run["warnings"], warning]}
