"""Puts a graph inside a parent whose state has other names, or other meanings for the same names."""

from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.graph.state import CompiledStateGraph
from langgraph.pregel.protocol import PregelProtocol

from redraft.errors import InputError
from redraft.models.remote import as_local
from redraft.state.report import Report
from redraft.state.validation import refuse_unknown

MESSAGES, REPORT = "messages", "reflection"


def as_node(
    graph: PregelProtocol[Any, Any, Any, Any],
    *,
    inputs: Mapping[str, str | Callable[[Any], Any]] | None = None,
    outputs: Mapping[str, str] | None = None,
) -> Runnable[Any, dict[str, Any]]:
    """A node that guards one step of a chain. Nothing crosses but what is mapped.

    `inputs` maps each input of the graph to a key of the parent's state, or to a function of that state.
    `outputs` maps a key of the parent's state to `messages` (the one new message, in a list), `reflection`, or a
    key of the report such as `output` or `status`. By default the conversation goes in and both of the first come out.
    """
    inputs = {MESSAGES: MESSAGES} if inputs is None else inputs
    outputs = {MESSAGES: MESSAGES, REPORT: REPORT} if outputs is None else outputs
    if isinstance(graph, CompiledStateGraph):
        refuse_unknown(inputs, graph.builder.input_schema.__annotations__, "an input of this graph")
    refuse_unknown(outputs.values(), {MESSAGES, REPORT, *Report.__annotations__}, "an output")
    runnable = as_local(graph)

    def given(state: Any) -> dict[str, Any]:
        values = {name: key(state) if callable(key) else _value(state, key) for name, key in inputs.items()}
        return {name: value for name, value in values.items() if value is not None}

    def taken(result: Mapping[str, Any]) -> dict[str, Any]:
        offered = {**result[REPORT], REPORT: result[REPORT], MESSAGES: result[MESSAGES][-1:]}
        return {key: offered[name] for key, name in outputs.items()}

    def invoke(state: Any, config: RunnableConfig) -> dict[str, Any]:
        return taken(runnable.invoke(given(state), config))

    async def ainvoke(state: Any, config: RunnableConfig) -> dict[str, Any]:
        return taken(await runnable.ainvoke(given(state), config))

    return RunnableLambda(invoke, ainvoke, name=graph.get_name())


def _value(state: Any, key: str) -> Any:
    """A missing key is an error: a draft must not be verified without the tests that were meant for it."""
    try:
        return state[key] if isinstance(state, Mapping) else getattr(state, key)
    except (KeyError, AttributeError):
        raise InputError(f"The parent's state has no {key!r}. Set it, or map a function that gives None.") from None
