"""A graph on a server, called as a local subgraph is: it keeps nothing between calls, and can wait for a person."""

import uuid
from typing import Any, TypeGuard

from langchain_core.messages import convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langgraph.func import task
from langgraph.pregel import Pregel
from langgraph.pregel.protocol import PregelProtocol
from langgraph.types import Command, interrupt

Result = dict[str, Any]


def is_remote(graph: object) -> TypeGuard[PregelProtocol[Any, Any, Any, Any]]:
    return isinstance(graph, PregelProtocol) and not isinstance(graph, Pregel)


def as_local(graph: Runnable[Any, Any]) -> Runnable[Any, Any]:
    return _Remote(graph) if is_remote(graph) else graph


class _Remote(Runnable[Any, Result]):
    """A `RemoteGraph` would reuse the caller's thread id, and would start again where it should resume.

    So each call that can be resumed gets a thread of its own. Its requests are tasks, which a resumed node replays.
    """

    def __init__(self, graph: PregelProtocol[Any, Any, Any, Any]) -> None:
        self.name = graph.get_name()
        self._graph = graph

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Result:
        if not _can_resume(config):
            return _read(self._graph.invoke(input, **kwargs))

        @task
        def send(value: Any, thread: str) -> tuple[Result, str]:
            return self._graph.invoke(value, {"configurable": {"thread_id": thread}}, **kwargs), thread

        result, thread = send(input, str(uuid.uuid4())).result()
        while "__interrupt__" in result:
            result, _ = send(_answer_to(result), thread).result()
        return _read(result)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Result:
        if not _can_resume(config):
            return _read(await self._graph.ainvoke(input, **kwargs))

        @task
        async def send(value: Any, thread: str) -> tuple[Result, str]:
            return await self._graph.ainvoke(value, {"configurable": {"thread_id": thread}}, **kwargs), thread

        result, thread = await send(input, str(uuid.uuid4()))
        while "__interrupt__" in result:
            result, _ = await send(_answer_to(result), thread)
        return _read(result)


def _can_resume(config: RunnableConfig | None) -> bool:
    config = ensure_config(config)
    return "langgraph_node" in config["metadata"] and bool(config["configurable"].get("thread_id"))


def _answer_to(result: Result) -> Command[Any]:
    question = result["__interrupt__"][0]
    return Command(resume={question["id"]: interrupt(question["value"])})


def _read(result: Result) -> Result:
    return {**result, "messages": convert_to_messages(result["messages"])} if "messages" in result else result
