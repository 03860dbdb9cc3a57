"""The general graph: any task, judged by the caller's own checks and criteria."""

from typing import Unpack

from redraft.graphs.frame import Graph
from redraft.graphs.loop import build
from redraft.models.role import ModelLike, Role
from redraft.runtime.options import Options
from redraft.runtime.recipe import Recipe
from redraft.state.inputs import SourceInput


class Reflect(Recipe):
    inputs = SourceInput


def create_reflection_graph(producer: Role | ModelLike | None = None, **options: Unpack[Options]) -> Graph:
    """A graph that drafts, checks, critiques and revises until the work passes, stalls or runs out of budget.

    `producer` is a spec string, a chat model, a Runnable or a compiled agent. Left out, it is `REDRAFT_MODEL`,
    else the provider whose key is set, else the embedded model.
    """
    return build(Reflect(), producer, options)
