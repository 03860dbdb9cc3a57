"""Conditional edges that cost next to nothing."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin, get_type_hints

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import StateGraph


def branch(graph: StateGraph[Any, Any, Any, Any], source: str, router: Callable[[Any], Any], **renamed: str) -> None:
    """The router's `Literal` return type names its targets, so the drawn graph is true. Some may be `renamed`."""
    returned = get_type_hints(router)["return"]
    targets = next(hint for hint in (returned, *get_args(returned)) if get_origin(hint) is Literal)
    graph.add_conditional_edges(source, _Inline(router), {name: renamed.get(name, name) for name in get_args(targets)})


class _Inline(Runnable[Any, Any]):
    """Given a plain function, LangGraph would trace each decision and, under `ainvoke`, make it in a thread."""

    def __init__(self, router: Callable[[Any], Any]) -> None:
        self.name = router.__name__
        self._router = router

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._router(input)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._router(input)
