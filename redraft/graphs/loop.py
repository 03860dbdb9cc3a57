"""The one loop. Every graph is this wiring around a recipe."""

from typing import Literal

from langgraph.types import Send

from redraft.graphs.frame import Graph, compiled, frame
from redraft.models.role import ModelLike, Role
from redraft.nodes.checks import checks
from redraft.nodes.compact import compact
from redraft.nodes.count_iteration import count_iteration
from redraft.nodes.critic import critic
from redraft.nodes.detect_stall import detect_stall
from redraft.nodes.escalate import escalate
from redraft.nodes.producer import producer
from redraft.nodes.route import route
from redraft.runtime.branch import branch
from redraft.runtime.loop import Loop
from redraft.runtime.options import Options
from redraft.runtime.recipe import Recipe
from redraft.runtime.step import Node, NodeFunction
from redraft.state.loop import LoopState


def build(
    recipe: Recipe, model: Role | ModelLike | None, options: Options, *, producer: NodeFunction = producer
) -> Graph:
    """A bigger job gives its own `producer`, which runs inner loops and closes its laps itself."""
    loop = Loop(recipe, model, options)
    graph = frame(loop, LoopState)
    for node in (producer, checks, critic, count_iteration, detect_stall, compact, escalate):
        graph.add_node(node.__name__, Node(node, loop))

    if loop.router:
        graph.add_node("route", Node(route, loop))
        graph.add_edge("prepare", "route")
        branch(graph, "route", first_drafts)
        branch(graph, "producer", after_producer)
    else:
        branch(graph, "prepare", first_drafts)
        graph.add_edge("producer", "checks")
    graph.add_edge("checks", "critic")
    branch(graph, "critic", after_critic)
    graph.add_edge("count_iteration", "detect_stall")
    branch(graph, "detect_stall", onward)
    graph.add_edge("compact", "producer")
    branch(graph, "escalate", after_person)
    return compiled(graph, loop, options)


def first_drafts(state: LoopState) -> Literal["producer"] | list[Send]:
    settings = state["run"]["settings"]
    if settings["candidates"] == 1 or state["skip"] or state["move"]["origin"] == "given":
        return "producer"
    return [Send("producer", {**state, "candidate": number}) for number in range(settings["candidates"])]


def after_producer(state: LoopState) -> Literal["checks", "finalize"]:
    """A request that was routed past reflection still goes round the loop if its reply was not whole."""
    whole = state["pending"] and not state["pending"][0]["findings"]
    return "finalize" if state["skip"] and whole and not state["iterations"] else "checks"


def after_critic(state: LoopState) -> Literal["count_iteration", "escalate", "finalize"]:
    return _ending(state) if state["halt"] else "count_iteration"


def onward(state: LoopState) -> Literal["compact", "escalate", "finalize"]:
    return _ending(state) if state["halt"] else "compact"


def after_person(state: LoopState) -> Literal["compact", "finalize"]:
    return "finalize" if state["halt"] else "compact"


def _ending(state: LoopState) -> Literal["escalate", "finalize"]:
    unverified = state["iterations"] and state["halt"] and state["halt"]["reason"] != "passed"
    return "escalate" if unverified and state["run"]["settings"]["escalate"] else "finalize"
