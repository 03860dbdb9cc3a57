"""The compiled graph that every factory returns."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, cast, overload

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from redraft.runtime.config import LoopConfig
from redraft.runtime.node import Node
from redraft.runtime.recipe import DetailsT, InputT
from redraft.runtime.reporting import build_report
from redraft.state.inputs import Output, Result
from redraft.state.overflow import with_all_iterations
from redraft.state.report import Report
from redraft.state.run import LoopState, Stop
from redraft.state.validation import refuse_misspelt


class ReflectionGraph(CompiledStateGraph[LoopState, Any, InputT, Output], Generic[InputT, DetailsT]):
    """A `CompiledStateGraph` that refuses a misspelt input, and whose result is known to type checkers."""

    def stream(self, input: InputT | Command[Any] | None, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        self._refuse_misspelt(input, config)
        return super().stream(input, config, **kwargs)

    def astream(self, input: InputT | Command[Any] | None, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        self._refuse_misspelt(input, config)
        return super().astream(input, config, **kwargs)

    def _refuse_misspelt(self, given: object, config: RunnableConfig | None) -> None:
        """LangGraph drops the keys that it does not know. As a node we get a parent's state, whose keys are its own."""
        names = self.builder.input_schema.__annotations__
        if isinstance(given, Mapping) and "langgraph_node" not in ensure_config(config)["metadata"]:
            refuse_misspelt(given.keys(), names)

    if TYPE_CHECKING:

        @overload  # type: ignore[override]
        def invoke(
            self,
            input: InputT | Command[Any] | None,
            config: RunnableConfig | None = None,
            *,
            stream_mode: Literal["values"] = ...,
            version: Literal["v1"] = ...,
            **kwargs: Any,
        ) -> Result[DetailsT]: ...
        @overload
        def invoke(
            self, input: InputT | Command[Any] | None, config: RunnableConfig | None = None, **kwargs: Any
        ) -> Any: ...
        def invoke(self, *args: Any, **kwargs: Any) -> Any: ...

        @overload  # type: ignore[override]
        async def ainvoke(
            self,
            input: InputT | Command[Any] | None,
            config: RunnableConfig | None = None,
            *,
            stream_mode: Literal["values"] = ...,
            version: Literal["v1"] = ...,
            **kwargs: Any,
        ) -> Result[DetailsT]: ...
        @overload
        async def ainvoke(
            self, input: InputT | Command[Any] | None, config: RunnableConfig | None = None, **kwargs: Any
        ) -> Any: ...
        async def ainvoke(self, *args: Any, **kwargs: Any) -> Any: ...


Graph: TypeAlias = ReflectionGraph[Any, Any]


def loop_of(graph: Graph) -> LoopConfig:
    return cast(Node, graph.builder.nodes["finalize"].runnable).loop


def report_so_far(graph: Graph, state: Any) -> Report:
    """The report of a run that a person cut short, from its checkpoint."""
    halt: Stop = {"reason": "human", "error": "Interrupted."}
    return build_report(with_all_iterations(state), loop_of(graph), halt, state["usage"])
