"""Keeps callers out of the loop's own state.

A server lets its callers write any key of a thread's state, and send any state to any node. That state holds the
settings, the spending and the checks' outcomes. Auth handlers do not see these writes, but each one ends in one of
the two methods below, whichever server and route it came by.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateUpdate

from redraft.errors import InputError
from redraft.graphs.compiled import ReflectionGraph, loop_of
from redraft.runtime.recipe import DetailsT, InputT
from redraft.state.settings import DEFAULTS


class GuardedGraph(ReflectionGraph[Any, Any]):
    def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        if isinstance(input, Command):
            if input.goto:
                raise InputError("A served graph chooses its own next step. Leave goto out of the command.")
            input = Command(update=self._permitted(input.update), resume=input.resume)
        return super().astream(input, config, **kwargs)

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
        longest = loop_of(self).options.get("max_input_chars", DEFAULTS["max_input_chars"])
        if not isinstance(draft, str) or len(draft) > longest:
            raise InputError(f"The draft is not valid. Give text of at most {longest:,} characters.")
        return values


def guarded(graph: ReflectionGraph[InputT, DetailsT]) -> ReflectionGraph[InputT, DetailsT]:
    """A copy of the graph that is safe to serve: a caller can set its inputs, and nothing else in its state.

    Without it, a caller could lift the budgets or mark a draft as verified by updating a thread's state.

    Args:
        graph: Any Redraft graph. Build it with `ceilings=` to limit what a caller may spend.
    """
    return GuardedGraph(**vars(graph.copy()))
