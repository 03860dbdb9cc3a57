"""A solution found one judged step at a time, and then judged whole.

                        step (the loop, as a subgraph)
                         ↑ ↓
prepare → backtrack → advance → checks → critic → finalize
              ↑                             └─fail→ count_iteration → detect_stall ─┐
              └─────────────────────────────────────────────────────────────────────┘
"""

from typing import Literal, Unpack

from redraft.errors import InputError
from redraft.graphs.builder import compiled, new_builder
from redraft.graphs.compiled import Graph, ReflectionGraph
from redraft.graphs.loop import CustomWiring, add_retries, after_critic, create_graph, inner_loop
from redraft.graphs.reason.nodes import advance, backtrack, step
from redraft.graphs.reason.recipe import MAX_STEPS, NextStep, Reason, ReasonDetails, ReasonInput
from redraft.graphs.reason.state import SearchState
from redraft.models.role import ModelLike, Role
from redraft.nodes.checks import checks
from redraft.nodes.count_iteration import count_iteration
from redraft.nodes.critic import critic
from redraft.nodes.detect_stall import detect_stall
from redraft.nodes.escalate import escalate
from redraft.nodes.second_opinion import second_opinion
from redraft.runtime.branch import branch
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import Node, SubgraphNode
from redraft.runtime.options import Options


class ReasonInSteps(Reason, CustomWiring):
    def build(self, loop: LoopConfig) -> Graph:
        if loop.router:
            raise InputError("The reason graph judges every step, so it takes no route. Leave that out.")
        each_step = NextStep(background="", wishes=[], steps=[], dead_ends=[])
        nodes = (backtrack, advance, checks, critic, count_iteration, detect_stall, escalate)
        graph = new_builder(loop, SearchState, *nodes)
        graph.add_node("step", SubgraphNode(step, loop, inner_loop(each_step, loop)))
        graph.add_edge("prepare", "backtrack")
        graph.add_edge("backtrack", "advance")
        if loop.has_opinions:
            graph.add_node("second_opinion", Node(second_opinion, loop))
            graph.add_edge("prepare", "second_opinion")
            graph.add_edge("second_opinion", "advance")
        branch(graph, "advance", after_advance)
        graph.add_edge("step", "advance")
        graph.add_edge("checks", "critic")
        add_retries(graph, again="backtrack")
        return compiled(graph, loop)


def after_advance(state: SearchState) -> Literal["step", "checks", "escalate", "finalize"]:
    if state["halt"]:
        return "escalate" if after_critic(state) == "escalate" else "finalize"
    return "checks" if state["pending"] else "step"


def create_reason_graph(
    producer: Role | ModelLike | None = None,
    *,
    max_steps: int = MAX_STEPS,
    whole_first: bool = False,
    **options: Unpack[Options],
) -> ReflectionGraph[ReasonInput, ReasonDetails]:
    """A graph that solves a problem step by step. `max_iterations` counts whole solutions.

    Args:
        producer: What writes the drafts. See `create_graph`.
        max_steps: The most steps to propose, abandoned ones included.
        whole_first: Draft the whole solution in one call, and search step by step only if it fails.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    return create_graph(ReasonInSteps(max_steps, bool(options.get("checks")), whole_first), producer, **options)
