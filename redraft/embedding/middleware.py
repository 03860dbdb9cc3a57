"""Reflection on the final answer of a LangChain `create_agent` agent."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any, NotRequired, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import ExtendedModelResponse, ModelRequest, ModelResponse, OmitFromInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableLambda
from langgraph.constants import TAG_NOSTREAM
from langgraph.types import Command

from redraft.errors import InputError
from redraft.graphs.compiled import Graph
from redraft.graphs.reflect.recipe import create_reflection_graph
from redraft.models.role import Role
from redraft.runtime.options import Options
from redraft.state.report import Report

Request = ModelRequest[Any]
Response = ModelResponse[Any]
Result = Response | ExtendedModelResponse[Any]


class ReflectedState(AgentState[Any]):
    reflection: NotRequired[Annotated[Report | None, OmitFromInput]]


class ReflectionMiddleware(AgentMiddleware[ReflectedState, Any, Any]):
    """Judges the agent's answer, and revises it with the agent's own model. Tools never run again.

    It takes the options of `create_reflection_graph`, and leaves the report in the state under `reflection`.
    """

    state_schema = ReflectedState

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__()
        if options.get("candidates", 1) > 1:
            raise InputError("An agent gives one answer. Leave candidates out.")
        self._options = options

    def before_agent(self, state: ReflectedState, runtime: Any) -> dict[str, Any]:
        """Last turn's report must not vouch for an answer that is never judged, such as a tool's direct return."""
        return {"reflection": None}

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Result:
        response = handler(_unstreamed(request))
        if not _is_answer(response):
            return response
        return _replaced(response, self._graph(request, response).invoke({"messages": request.messages}))

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Result:
        response = await handler(_unstreamed(request))
        if not _is_answer(response):
            return response
        graph = await asyncio.to_thread(self._graph, request, response)
        return _replaced(response, await graph.ainvoke({"messages": request.messages}))

    def _graph(self, request: Request, response: Response) -> Graph:
        """Built for each answer, since other middleware may change the model and the prompt between calls."""
        asked = max((index for index, message in enumerate(request.messages) if message.type == "human"), default=0)
        turn: list[BaseMessage] = [*request.messages[asked:], *response.result]
        answer = RunnableLambda[Any, Any](lambda _: {"messages": turn}, name="agent")
        reviser = Role(request.model, instructions=str(request.system_message.text) if request.system_message else "")
        options: Options = {"reviser": reviser, **self._options}
        return create_reflection_graph(answer, **options)


def _unstreamed(request: Request) -> Request:
    tags = [*(request.model.tags or []), TAG_NOSTREAM]
    return request.override(model=request.model.model_copy(update={"tags": tags}))


def _is_answer(response: Response) -> bool:
    last = response.result[-1]
    return isinstance(last, AIMessage) and not last.tool_calls and response.structured_response is None


def _replaced(response: Response, result: Mapping[str, Any]) -> Result:
    message = result["messages"][-1].model_copy(update={"name": response.result[-1].name})
    return ExtendedModelResponse(ModelResponse([message]), Command(update={"reflection": result["reflection"]}))
