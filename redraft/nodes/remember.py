"""Records a finished run."""

import logging
import time

from redraft.memory.episodes import record
from redraft.runtime.node import NodeContext
from redraft.runtime.storage import StoreFailed, with_store
from redraft.state.report import Report
from redraft.state.run import Run

SECONDS = 5

logger = logging.getLogger("redraft")


async def remember(report: Report, run: Run, node: NodeContext) -> None:
    if node.runtime.store is None or not run["settings"]["record"]:
        return
    # Not the recipe's own notes, which may hold anything that it read.
    inputs = {name: value for name, value in run["inputs"].items() if name in node.loop.recipe.inputs.__annotations__}
    try:
        await with_store(
            node, lambda record_store, memory: record(record_store, report, inputs, memory, time.time()), SECONDS
        )
    except StoreFailed as failure:
        logger.warning("note: run %s may not have been recorded: %s", run["id"], failure)
