"""Keeps callers out of the loop's own state.

A server lets its callers write any key of a thread's state, and send any state to any node. That state holds the
settings, the spending and the checks' outcomes. Auth handlers do not see these writes, but each one ends in one of
the two methods below, whichever server and route it came by.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StateUpdate

from redraft.errors import InputError
from redraft.graphs.frame import Graph


class GuardedGraph(CompiledStateGraph[Any, Any, Any, Any]):
    def __init__(self, *, max_input_chars: int, **fields: Any) -> None:
        super().__init__(**fields)
        self.max_input_chars = max_input_chars

    def astream(self, input: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(input, Command):
            if input.goto:
                raise InputError("A served graph chooses its own next step. Leave goto out of the command.")
            input = Command(update=self._permitted(input.update), resume=input.resume)
        return super().astream(input, *args, **kwargs)

    async def abulk_update_state(
        self, config: RunnableConfig, supersteps: Sequence[Sequence[StateUpdate]]
    ) -> RunnableConfig:
        permitted = [[StateUpdate(self._permitted(values), *rest) for values, *rest in step] for step in supersteps]
        return await super().abulk_update_state(config, permitted)

    def _permitted(self, values: Any) -> dict[str, Any] | None:
        if not values:
            return None
        match values:
            case {"pending": [{"draft": draft}]}:  # The producer's whole update, sent back with its draft edited.
                values = {"draft": draft}
        inputs = self.builder.input_schema.__annotations__.keys()
        if not isinstance(values, dict) or values.keys() - inputs:
            raise InputError(f"An update may set only this graph's inputs. Choose among: {', '.join(inputs)}.")
        draft = values.get("draft") or ""
        if not isinstance(draft, str) or len(draft) > self.max_input_chars:
            raise InputError(f"The draft is not valid. Give text of at most {self.max_input_chars:,} characters.")
        return values


def guarded(graph: Graph, max_input_chars: int) -> GuardedGraph:
    return GuardedGraph(max_input_chars=max_input_chars, **vars(graph.copy()))
