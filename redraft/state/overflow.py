"""Keeps the checkpoints of a long run from growing with the square of its length.

A checkpointer stores a channel's whole value again and again, so `iterations` holds only the latest few. The older
ones move to a `DeltaChannel`, which stores each once. That format is in beta, and needs a checkpointer that keeps its
history, so a run within the default cap never writes it. Nodes see one list.
"""

from typing import cast

from langgraph.types import Overwrite

from redraft.state.run import LoopState, Update

LATEST = 3


def with_all_iterations(state: LoopState) -> LoopState:
    if not (older := state.get("older_iterations")):
        return state
    return cast(LoopState, {**state, "iterations": [*older, *state["iterations"]], "older_iterations": []})


def with_overflow(update: Update, stored: LoopState) -> Update:
    """A node's update, with its list of all the iterations divided between the two channels."""
    if "iterations" not in update:
        return update
    older, moved = update["iterations"][:-LATEST], len(stored.get("older_iterations", ()))
    if len(older) != moved:  # Fewer means that a new run has begun.
        update = {**update, "older_iterations": older[moved:] if len(older) > moved else Overwrite(older)}
    return {**update, "iterations": update["iterations"][-LATEST:]}
