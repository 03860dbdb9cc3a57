"""Reflection on the final answer of a LangChain `create_agent` agent."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NotRequired, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    OmitFromInput,
    PrivateStateAttr,
)
from langchain_core.runnables.config import merge_configs
from langgraph.config import get_config

from redraft.embedding.handler import Handler, NotYetKnown
from redraft.embedding.pausing import STEP, pausing_graph
from redraft.embedding.step import ANSWER_ID, TURN, AgentStep
from redraft.embedding.turn import OpenTurn
from redraft.errors import InputError, UnverifiedError
from redraft.graphs.reflect.recipe import Reflect
from redraft.models.role import as_model
from redraft.models.typed import OutputType
from redraft.nodes.prepare import chosen_in
from redraft.prompts import transcript
from redraft.runtime.config import LoopConfig
from redraft.runtime.options import Options
from redraft.runtime.waiting import Awaiting, Blocking, finish
from redraft.state.report import Report
from redraft.state.validation import validated

Request = ModelRequest[Any]
Response = ModelResponse[Any]
Result = ExtendedModelResponse[Any]


class ReflectedState(AgentState[Any]):
    reflection: NotRequired[Annotated[Report | None, OmitFromInput]]
    _reflection_turn: NotRequired[Annotated[OpenTurn | None, PrivateStateAttr]]
    _reflection_answer_id: NotRequired[Annotated[str, PrivateStateAttr]]


class ReflectionMiddleware(AgentMiddleware[ReflectedState, Any, Any]):
    """Judges the agent's answer and has it revised. The report is left in the state, under `reflection`.

    Args:
        reenter: Whether a failed answer goes back into the agent, which may then call tools again. Otherwise only its
            text is revised, and no tool runs again.
        **options: Those of `create_reflection_graph`. The critic is the agent's own model unless you name one.
    """

    state_schema = ReflectedState

    def __init__(self, *, reenter: bool = False, **options: Unpack[Options]) -> None:
        super().__init__()
        if options.get("candidates", 1) > 1:
            raise InputError("An agent gives one answer. Leave candidates out.")
        self._reenters = validated(bool, reenter, "reenter")
        if self._reenters and options.get("reviser"):
            raise InputError("With reenter=True the agent revises its own answer. Leave reviser out.")
        self._loop = LoopConfig(Reflect(), NotYetKnown(), options)
        self._pausing = pausing_graph(options)
        self._latest: tuple[object, object, LoopConfig] | None = None

    def before_agent(self, state: ReflectedState, runtime: Any) -> dict[str, Any]:
        """Last turn's report must not vouch for an answer that is never judged, such as a tool's direct return."""
        return {"reflection": None, TURN: None}

    async def abefore_agent(self, state: ReflectedState, runtime: Any) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Result:
        return finish(self._step(request, Handler(handler), Blocking()))

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Result:
        return await self._step(request, Handler(handler), Awaiting())

    def after_agent(self, state: ReflectedState, runtime: Any) -> dict[str, Any] | None:
        """Other middleware may end a turn before `before_agent` runs, or put its own message after the answer."""
        if not (report := state.get("reflection")):
            return None
        thread, answer_id = state["messages"], state.get(ANSWER_ID)
        ids = [message.id for message in thread]
        if answer_id in ids[: len(ids) - len(transcript.open_turn(thread))]:
            return {"reflection": None}
        if report["status"] == "unverified" and self._loop.on_unverified == "raise":
            raise UnverifiedError(report)
        return {"reflection": None} if report["status"] == "verified" and ids[-1:] != [answer_id] else None

    async def aafter_agent(self, state: ReflectedState, runtime: Any) -> dict[str, Any] | None:
        return self.after_agent(state, runtime)

    async def _step(self, request: Request, handler: Handler, wait: Blocking | Awaiting) -> Result:
        step = AgentStep(self._loop_for(request), request, handler, wait)
        options = {**self._loop.options, **chosen_in(request.runtime.context)}
        if options.get("escalate") or options.get("store") or options.get("checkpointer"):
            config = merge_configs(get_config(), {"configurable": {STEP: step}})
            await wait.invoke(self._pausing, {"messages": []}, None, config=config)
        else:
            await step.advance()
            await step.finish()
        return step.result

    def _loop_for(self, request: Request) -> LoopConfig:
        """Other middleware may change the model or the answer's type from one call to the next."""
        latest, wanted = self._latest, request.response_format
        if not latest or latest[0] is not request.model or latest[1] is not wanted:
            output_type = OutputType(wanted) if wanted else None
            loop = self._loop.in_agent(as_model(request.model), output_type, reenters=self._reenters)
            latest = self._latest = (request.model, wanted, loop)
        return latest[2]
