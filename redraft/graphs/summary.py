"""A summary that misses no clause. A short source takes the plain loop, and a long one takes it in parts."""

from typing import Unpack, cast

from redraft.errors import InputError
from redraft.graphs.frame import Graph
from redraft.graphs.loop import build
from redraft.graphs.summary_recipes import Part, Summary, document_of
from redraft.graphs.summary_whole import write_in_parts
from redraft.models.role import ModelLike, Role
from redraft.nodes.producer import producer as write_whole
from redraft.runtime.options import Options
from redraft.runtime.step import Step
from redraft.state.loop import LoopState, Update


def create_summary_graph(
    producer: Role | ModelLike | None = None,
    *,
    source: str | None = None,
    part_chars: int | None = None,
    **options: Unpack[Options],
) -> Graph:
    """A graph that summarises `source` clause by clause, and proves that none is missing.

    `source` serves runs that give none. `part_chars` is the most source text in one prompt: by default 12,000
    characters, or 4,000 for the embedded model.
    """
    if part_chars is not None and part_chars < 1:
        raise InputError(f"part_chars is {part_chars}. Give a positive number of characters.")
    # A part takes its settings from the run. The caller's checks and criteria are about the whole.
    roles = {name: value for name, value in options.items() if name in ("critic", "reviser", "models")}
    part_loop = build(Part(), producer, cast(Options, {**roles, "checkpointer": False}))

    async def write(state: LoopState, step: Step) -> Update:
        routed_past = state["skip"] and state["iteration"] == 1
        if routed_past or len(document_of(state["run"]["inputs"]).parts) == 1:
            return await write_whole(state, step)
        # Each part's loop writes its own candidates.
        return {} if state.get("candidate") else await write_in_parts(part_loop, state, step)

    write.__name__ = "producer"
    return build(Summary(part_chars, source=source), producer, options, producer=write)
