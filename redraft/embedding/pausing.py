"""The subgraph in which an agent's step can wait for a person, and go on without calling the model again."""

from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Overwrite

from redraft.embedding.inline import REDUCERS
from redraft.embedding.step import AgentStep
from redraft.nodes.escalate import escalate
from redraft.runtime.node import Node
from redraft.runtime.options import Options
from redraft.runtime.waiting import finish
from redraft.state.overflow import with_all_iterations
from redraft.state.run import LoopState

STEP = "redraft_step"


def pausing_graph(options: Options) -> Runnable[Any, Any]:
    """Its state and its `escalate` node are the loop's own, so a thread that the whole loop paused resumes here."""
    graph = StateGraph(LoopState)
    graph.add_node("advance", _Advance(), destinations=("escalate", END))
    graph.add_node("escalate", _Escalate())
    graph.add_edge(START, "advance")
    graph.add_edge("escalate", "advance")
    return graph.compile(options.get("checkpointer"), store=options.get("store"), name="reflect")


class _Advance(Runnable[LoopState, Any]):
    def invoke(self, input: LoopState, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return finish(self.ainvoke(input, config))

    async def ainvoke(self, input: LoopState, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        step = _step(config)
        following = await (step.resume(with_all_iterations(input)) if input.get("run") else step.advance())
        if following != "escalate":
            await step.finish()
            return {"run": None}
        stored = {name: Overwrite(value) if name in REDUCERS else value for name, value in step.inline.stored().items()}
        return Command(update=stored, goto="escalate")


class _Escalate(Runnable[LoopState, Any]):
    def invoke(self, input: LoopState, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return Node(escalate, _step(config).loop).invoke(input)

    async def ainvoke(self, input: LoopState, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await Node(escalate, _step(config).loop).ainvoke(input)


def _step(config: RunnableConfig | None) -> AgentStep:
    return cast(AgentStep, (config or {})["configurable"][STEP])
