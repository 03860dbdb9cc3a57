"""The general graph: any task, judged by the caller's own checks and criteria."""

from collections.abc import Iterable
from typing import Any, Unpack

from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.loop import create_graph
from redraft.models.role import ModelLike, Role
from redraft.runtime.options import Options
from redraft.runtime.recipe import Recipe
from redraft.state.inputs import SourceInput
from redraft.text.defects import against_source


class Reflect(Recipe[SourceInput]):
    name = "reflect"

    def defects(self, inputs: SourceInput, draft: str) -> Iterable[tuple[str, str]]:
        return against_source(inputs.get("source", ""), draft)


def create_reflection_graph(
    producer: Role | ModelLike | None = None, **options: Unpack[Options]
) -> ReflectionGraph[SourceInput, dict[str, Any]]:
    """A graph that drafts, checks, critiques and revises until the work passes, stalls or runs out of budget.

    Args:
        producer: What writes the drafts. See `create_graph`.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    return create_graph(Reflect(), producer, **options)
