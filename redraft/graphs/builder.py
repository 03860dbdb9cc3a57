"""What all graphs have in common: the schemas, `prepare` at the start and `finalize` at the end."""

from typing import Annotated, Any, TypeAlias, get_type_hints

from langgraph.channels import EphemeralValue
from langgraph.graph import END, START, StateGraph
from typing_extensions import TypedDict, is_typeddict

from redraft.errors import InputError
from redraft.graphs.compiled import Graph, ReflectionGraph
from redraft.nodes.finalize import finalize
from redraft.nodes.prepare import prepare
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import Node, NodeFunction
from redraft.state.inputs import Input, Output
from redraft.state.settings import Context

Builder: TypeAlias = StateGraph[Any, Any, Any, Any]


def new_builder(loop: LoopConfig, state: type, *nodes: NodeFunction) -> Builder:
    """A graph with its two ends in place, and the `nodes` added. `state` is `LoopState`, or extends it."""
    graph: Builder = StateGraph(_schema(loop, state), Context, input_schema=loop.recipe.inputs, output_schema=Output)
    graph.add_node("prepare", Node(prepare, loop, opens_run=True))
    for node in (*nodes, finalize):
        graph.add_node(node.__name__, Node(node, loop))
    graph.add_edge(START, "prepare")
    graph.add_edge("finalize", END)
    return graph


def compiled(graph: Builder, loop: LoopConfig) -> Graph:
    plain = graph.compile(loop.options.get("checkpointer"), store=loop.options.get("store"), name=loop.name)
    return ReflectionGraph(**vars(plain.copy()))


def _schema(loop: LoopConfig, state: type) -> Any:
    given, fields = loop.recipe.inputs, get_type_hints(state, include_extras=True)
    if not is_typeddict(given) or Input.__annotations__.keys() - given.__annotations__.keys():
        raise InputError(f"{given.__name__} is not an input type. Make it a subclass of redraft.Input.")
    for name in given.__annotations__.keys() & fields.keys() - Input.__annotations__.keys():
        raise InputError(f"The loop uses the name {name} for its own state. Rename that input of {given.__name__}.")
    # Inputs last one step, so that this turn's task or draft cannot steer the next.
    inputs = dict.fromkeys(given.__annotations__.keys() - {"messages"}, Annotated[Any, EphemeralValue])
    return TypedDict("State", fields | inputs)  # type: ignore[operator]
