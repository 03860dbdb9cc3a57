"""What all graphs have in common: the schemas, `prepare` at the start and `finalize` at the end."""

from typing import Annotated, Any, TypeAlias, cast, get_type_hints

from langgraph.channels import EphemeralValue
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from typing_extensions import TypedDict

from redraft.nodes.finalize import finalize
from redraft.nodes.prepare import prepare
from redraft.runtime.loop import Loop
from redraft.runtime.options import Options
from redraft.runtime.reporting import build_report
from redraft.runtime.step import Node
from redraft.state.inputs import Output
from redraft.state.report import Report
from redraft.state.settings import Context

Builder: TypeAlias = StateGraph[Any, Any, Any, Any]
Graph: TypeAlias = CompiledStateGraph[Any, Any, Any, Any]


def frame(loop: Loop, state: type) -> Builder:
    """A graph with its two ends in place. `state` is `LoopState`, or extends it."""
    # Inputs last one step, so that this turn's task or draft cannot steer the next.
    inputs = dict.fromkeys(loop.recipe.inputs.__annotations__, Annotated[Any, EphemeralValue])
    del inputs["messages"]
    fields = get_type_hints(state, include_extras=True) | inputs
    schema: Any = TypedDict("State", fields)  # type: ignore[misc]
    graph: Builder = StateGraph(schema, Context, input_schema=loop.recipe.inputs, output_schema=Output)
    graph.add_node("prepare", Node(prepare, loop, opens_run=True))
    graph.add_node("finalize", Node(finalize, loop))
    graph.add_edge(START, "prepare")
    graph.add_edge("finalize", END)
    return graph


def compiled(graph: Builder, loop: Loop, options: Options) -> Graph:
    return graph.compile(options.get("checkpointer"), store=options.get("store"), name=loop.recipe.name)


def loop_of(graph: Graph) -> Loop:
    return cast(Node, graph.builder.nodes["finalize"].runnable).loop


def report_so_far(graph: Graph, state: Any) -> Report:
    """The report of a run that a person cut short, from its checkpoint."""
    return build_report(state, loop_of(graph), {"reason": "human", "error": "Interrupted."}, state["usage"])
