"""The one loop. Every graph is this wiring around a recipe."""

from abc import ABC, abstractmethod
from typing import Any, Literal, Unpack, cast

from langgraph.types import Send

from redraft.graphs.builder import Builder, compiled, new_builder
from redraft.graphs.compiled import Graph, ReflectionGraph
from redraft.models.role import ModelLike, Role
from redraft.nodes.checks import checks
from redraft.nodes.compact import compact
from redraft.nodes.count_iteration import count_iteration
from redraft.nodes.critic import critic
from redraft.nodes.detect_stall import detect_stall
from redraft.nodes.escalate import escalate
from redraft.nodes.producer import producer
from redraft.nodes.route import route
from redraft.nodes.second_opinion import second_opinion
from redraft.runtime.branch import branch
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import Node
from redraft.runtime.options import Options
from redraft.runtime.recipe import AnyRecipe, DetailsT, InputT, Recipe
from redraft.state.run import LoopState


def create_graph(
    recipe: Recipe[InputT, Any, DetailsT], producer: Role | ModelLike | None = None, **options: Unpack[Options]
) -> ReflectionGraph[InputT, DetailsT]:
    """A graph that runs the loop on a recipe.

    Args:
        recipe: The kind of work, as an instance of your `Recipe` subclass.
        producer: What writes the drafts: a spec string, a chat model, a Runnable, a compiled agent or a `Role`. Left
            out, it is `REDRAFT_MODEL`, else the provider whose key is set, else the embedded model.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    loop = LoopConfig(recipe, producer, options)
    return recipe.build(loop) if isinstance(recipe, CustomWiring) else build(loop)


class CustomWiring(ABC):
    """For a recipe whose graph runs the loop as a subgraph, on each part or step of the work."""

    @abstractmethod
    def build(self, loop: LoopConfig) -> Graph: ...


def build(loop: LoopConfig) -> Graph:
    graph = new_builder(loop, LoopState, producer, checks, critic, count_iteration, detect_stall, compact, escalate)
    start = opening(graph, loop)
    branch(graph, start, first_drafts)
    if loop.has_opinions:
        graph.add_node("second_opinion", Node(second_opinion, loop))
        graph.add_edge(start, "second_opinion")
        branch(graph, "second_opinion", after_opinions)
    if loop.router:
        branch(graph, "producer", after_producer)
    else:
        graph.add_edge("producer", "checks")
    graph.add_edge("checks", "critic")
    add_retries(graph)
    graph.add_edge("compact", "producer")
    return compiled(graph, loop)


def inner_loop(recipe: AnyRecipe, outer: LoopConfig) -> Graph:
    """The loop as a subgraph, with the outer's roles. The caller's checks and criteria are about the whole."""
    roles = {name: value for name, value in outer.options.items() if name in ("critic", "quorum", "reviser", "models")}
    return build(LoopConfig(recipe, outer.given_producer, cast(Options, roles)))


def opening(graph: Builder, loop: LoopConfig) -> str:
    """The node after which the first drafts are written."""
    if not loop.router:
        return "prepare"
    graph.add_node("route", Node(route, loop))
    graph.add_edge("prepare", "route")
    return "route"


def add_retries(graph: Builder, again: str = "compact") -> None:
    """The edges from the critic's verdict to the end, or to the node that starts another iteration."""
    branch(graph, "critic", after_critic)
    graph.add_edge("count_iteration", "detect_stall")
    branch(graph, "detect_stall", onward, compact=again)
    branch(graph, "escalate", after_person, compact=again)


def first_drafts(state: LoopState) -> Literal["producer"] | list[Send]:
    settings = state["run"]["settings"]
    if settings["candidates"] == 1 or state["skip"] or state["move"]["origin"] == "given":
        return "producer"
    return [Send("producer", {**state, "candidate": number}) for number in range(settings["candidates"])]


def after_producer(state: LoopState) -> Literal["checks", "finalize"]:
    """A request that was routed past reflection still goes round the loop if its reply was not whole."""
    whole = state["pending"] and not state["pending"][0]["findings"]
    return "finalize" if state["skip"] and whole and not state["iterations"] else "checks"


def after_opinions(state: LoopState) -> Literal["checks"] | list[Send]:
    return [] if state["skip"] else "checks"


def after_critic(state: LoopState) -> Literal["count_iteration", "escalate", "finalize"]:
    return _ending(state) if state["halt"] else "count_iteration"


def onward(state: LoopState) -> Literal["compact", "escalate", "finalize"]:
    return _ending(state) if state["halt"] else "compact"


def after_person(state: LoopState) -> Literal["compact", "finalize"]:
    return "finalize" if state["halt"] else "compact"


def _ending(state: LoopState) -> Literal["escalate", "finalize"]:
    unverified = state["iterations"] and state["halt"] and state["halt"]["reason"] != "passed"
    return "escalate" if unverified and state["run"]["settings"]["escalate"] else "finalize"
