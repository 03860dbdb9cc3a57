"""A summary that misses no clause. A short source takes the plain loop, and a long one takes it in parts.

prepare ─short→ producer ─────────────────────────────────→ checks → critic → …
   └─────long→ split ⇉ part (the loop, as a subgraph) → join ──┘
"""

from typing import Literal, Unpack

from langgraph.types import Send

from redraft.decisions.outcomes import ready_for_critic
from redraft.errors import InputError
from redraft.graphs import loop as plain
from redraft.graphs.builder import compiled, new_builder
from redraft.graphs.compiled import Graph, ReflectionGraph
from redraft.graphs.summary.nodes import join, next_parts, part, split
from redraft.graphs.summary.recipe import Part, Summary, SummaryDetails, SummaryInput, document_of
from redraft.graphs.summary.state import SummaryState
from redraft.graphs.summary.topics import Style
from redraft.models.role import ModelLike, Role
from redraft.nodes.checks import checks
from redraft.nodes.compact import compact
from redraft.nodes.count_iteration import count_iteration
from redraft.nodes.critic import critic
from redraft.nodes.detect_stall import detect_stall
from redraft.nodes.escalate import escalate
from redraft.nodes.producer import producer as write_whole
from redraft.runtime.branch import branch
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import NodeContext, SubgraphNode
from redraft.runtime.options import Options
from redraft.state.run import Update


class SummaryInParts(Summary, plain.CustomWiring):
    def build(self, loop: LoopConfig) -> Graph:
        nodes = (producer, split, join, checks, critic, count_iteration, detect_stall, compact, escalate)
        graph = new_builder(loop, SummaryState, *nodes)
        graph.add_node("part", SubgraphNode(part, loop, plain.inner_loop(Part(), loop)))
        branch(graph, plain.opening(graph, loop), first_drafts)
        branch(graph, "producer", after_producer)
        branch(graph, "split", after_split)
        graph.add_edge("part", "join")
        branch(graph, "join", after_join)
        branch(graph, "checks", after_checks)
        plain.add_retries(graph)
        branch(graph, "compact", next_draft)
        return compiled(graph, loop)


async def producer(state: SummaryState, node: NodeContext) -> Update:
    """A long summary reaches this node only from a checkpoint of format 1. It goes on to `split`."""
    return {} if next_draft(state) == "split" else await write_whole(state, node)


def first_drafts(state: SummaryState) -> Literal["producer", "split"] | list[Send]:
    """Each part's loop writes its own candidates."""
    return "split" if next_draft(state) == "split" else plain.first_drafts(state)


def next_draft(state: SummaryState) -> Literal["producer", "split"]:
    routed_past = state["skip"] and state["iteration"] == 1
    return "split" if _is_long(state) and state["move"]["draft"] is None and not routed_past else "producer"


def after_producer(state: SummaryState) -> Literal["checks", "split", "finalize"]:
    unwritten = next_draft(state) == "split" and not state["pending"] and not state.get("draft")
    return "split" if unwritten else plain.after_producer(state)


def after_split(state: SummaryState) -> Literal["part", "join"] | list[Send]:
    return next_parts(state) or "join"


def after_join(state: SummaryState) -> Literal["part", "checks"] | list[Send]:
    return next_parts(state) or "checks"


def after_checks(state: SummaryState) -> Literal["split", "critic"]:
    """A long draft that was handed in is judged in parts too."""
    unjudged = any(ready_for_critic(draft) and not draft.get("parts_passed") for draft in state["pending"])
    return "split" if unjudged and _is_long(state) and not state["halt"] else "critic"


def _is_long(state: SummaryState) -> bool:
    return len(document_of(state["run"]["inputs"]).parts) > 1


def create_summary_graph(
    producer: Role | ModelLike | None = None,
    *,
    source: str | None = None,
    style: Style = "clauses",
    part_chars: int | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[SummaryInput, SummaryDetails]:
    """A graph that summarises a source, and proves that no clause is missing.

    Args:
        producer: What writes the drafts. See `create_graph`.
        source: The text to summarise, for runs that bring none.
        style: `"clauses"` for a line on each, or `"topics"` for a short summary that lists what it leaves out.
        part_chars: The most text to summarise in one call. By default 12,000 characters, or 4,000 for `local`.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    if part_chars is not None and part_chars < 1:
        raise InputError(f"part_chars is {part_chars}. Give a positive number of characters.")
    return plain.create_graph(SummaryInParts(part_chars, source, style), producer, **options)
