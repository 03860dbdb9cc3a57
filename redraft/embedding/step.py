"""One model call of an agent. A tool call passes through; an answer is judged and revised before the agent sees it."""

from contextlib import suppress
from functools import partial
from typing import Any, cast
from uuid import uuid4

from langchain.agents.middleware.types import ExtendedModelResponse, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, SystemMessage
from langchain_core.runnables.config import merge_configs
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.types import Command

from redraft.decisions.histories import user
from redraft.decisions.ranking import digest
from redraft.embedding import turn as turns
from redraft.embedding.handler import AgentModel, Handler, Outcome
from redraft.embedding.inline import Inline
from redraft.embedding.turn import OpenTurn
from redraft.models import replies
from redraft.models.failures import one_line
from redraft.models.request import Request
from redraft.models.role import ResolvedRole
from redraft.nodes import producer as drafting
from redraft.nodes.finalize import closing_report
from redraft.nodes.prepare import prepare
from redraft.nodes.route import route
from redraft.prompts import producer as prompts
from redraft.prompts import transcript
from redraft.runtime.answering import final_message, message_text
from redraft.runtime.budget import Stopped
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import NodeContext
from redraft.runtime.waiting import Awaiting, Blocking
from redraft.state.report import Report
from redraft.state.run import LoopState, Update

TURN = "_reflection_turn"
ANSWER_ID = "_reflection_answer_id"
WITHHELD = "No answer could be verified."
PARSE_RETRIES = 3


class AgentStep:
    result: ExtendedModelResponse[Any]

    def __init__(
        self, loop: LoopConfig, request: ModelRequest[Any], handler: Handler, wait: Blocking | Awaiting
    ) -> None:
        self.loop, self._request, self._handler, self._wait = loop, request, handler, wait
        kept = cast(OpenTurn | None, request.state.get(TURN))
        not_tools = loop.declared_type.names if loop.declared_type else ()
        self._turn = turns.continued(kept, request.state["messages"], not_tools)
        self._messages = turns.with_request(self._turn, request.messages)
        self.inline = Inline(loop, {**self._turn["loop"], "messages": self._messages}, wait)
        self._passed_on: ModelResponse[Any] | None = None
        self._values: dict[str, Any] = {}

    async def advance(self) -> str:
        """Goes on until the agent wants a tool, a person is needed, or the run ends. It names what comes next."""
        if "run" in self.inline.state:
            return await self._revise("producer")
        tags = [] if self.loop.streams_drafts else [TAG_NOSTREAM]
        config = merge_configs(get_config(), {"tags": tags, "metadata": {"role": "producer", "iteration": 1}})
        outcome: Outcome = await self._wait.invoke(self._handler, self._request, None, config=config)
        if not outcome.is_answer and not self._never_parses(outcome):
            self._passed_on = outcome.without_answer()
            return "tools"
        await self.inline.run(partial(self._prepare, outcome))
        if self.loop.router:
            await self.inline.run(route)
        await self.inline.run(partial(self._first_draft, outcome))
        return await self._revise(await self.inline.judge())

    async def resume(self, stored: LoopState) -> str:
        """Goes on from a person's decision."""
        self.inline = Inline(self.loop, {**stored, "messages": self._messages}, self._wait)
        return await self._revise(await self.inline.after_person())

    async def finish(self) -> None:
        """Sets the `result`, which goes back to the agent."""
        if self._passed_on and not self.inline.state.get("halt"):
            response = self._passed_on
            update: Update = {"reflection": None, TURN: {**self._turn, "loop": self.inline.stored()}}
        else:
            report = await closing_report(self.inline.state, self.inline.context())
            response, update = self._passed_on or self._answer(report), {"reflection": report, TURN: None}
            last = response.result[-1]
            update[ANSWER_ID] = last.id = last.id or str(uuid4())
            if self.loop.declared_type and response.structured_response is None:
                update["jump_to"] = "end"  # An agent that owes a value would otherwise ask its model for ever.
        self.result = ExtendedModelResponse(response, Command(update=update))

    def _never_parses(self, outcome: Outcome) -> bool:
        """The agent would ask again without limit, so after a few retries the loop takes over."""
        if not outcome.is_unparsed(self.loop.declared_type):
            return False
        names = {call["name"] for call in outcome.message.tool_calls}
        earlier = transcript.tool_calls(transcript.open_turn(self._request.state["messages"]))
        return sum(call["name"] in names for call in earlier.values()) >= PARSE_RETRIES

    async def _revise(self, following: str) -> str:
        while following == "producer":
            await self.inline.run(self._next_draft)
            following = "tools" if self._passed_on else await self.inline.judge()
        return following

    async def _prepare(self, outcome: Outcome, state: LoopState, node: NodeContext) -> Update:
        update = await prepare(state, node)
        given = [*filter(None, [self._request.system_message]), *self._messages]
        calls = transcript.fitted_calls([*self._turn["calls"].values()], embedded=False)
        # The critic reads the system prompt as the model got it.
        update["run"]["background"] |= {"rules": transcript.rules(outcome.prompt or given), "tool_calls": calls}
        return update

    async def _first_draft(self, outcome: Outcome, state: LoopState, node: NodeContext) -> Update:
        request = Request(transcript.turns(self._messages))
        for message in transcript.open_turn(self._messages):
            if isinstance(message, AIMessage):
                node.budget.charge(replies.usage_of(message, request))
        if error := outcome.seen.error:
            if str(error) not in outcome.message.text:  # The application has its own words for this.
                self._passed_on = outcome.response
            return drafting.failed({"reason": "error", "error": f"The agent's model failed: {one_line(error)}"}, node)
        reply = outcome.reply(request, self.loop.declared_type)
        node.budget.charge(reply.usage)
        self._keep(outcome, reply.text)
        return drafting.drafted(reply, [*self._turn["calls"].values()], state, node, as_is=True)

    async def _next_draft(self, state: LoopState, node: NodeContext) -> Update:
        if state["move"]["draft"] is not None or self.loop.options.get("reviser") or state["run"]["model"]:
            return await drafting.producer(state, node)
        request, sent = self._reentry(state) if self.loop.reenters else self._rewrite(state, node)
        model = AgentModel(self.loop.producer(state["run"]).model.name, self._handler, sent, self.loop.declared_type)
        try:
            try:
                reply = await node.ask("reviser", ResolvedRole(model), request)
            except Stopped:
                # An error that left here could lose the draft, so middleware listed before ours cannot retry it.
                if model.outcome:
                    raise
                reply = await node.ask("reviser", ResolvedRole(model), request)
        except Stopped as stop:
            return drafting.failed(stop.halt, node)
        outcome, output_type = model.outcome, self.loop.declared_type
        if outcome and self.loop.reenters and not outcome.is_answer and not outcome.is_unparsed(output_type):
            self._passed_on = outcome.without_answer()
            return {}
        self._turn["findings_after"] = None
        if outcome:
            self._keep(outcome, reply.text)
        return drafting.drafted(reply, [*self._turn["calls"].values()], state, node)

    def _reentry(self, state: LoopState) -> tuple[Request, ModelRequest[Any]]:
        """The findings go to the model but never into the thread, so later turns do not see them."""
        self._turn["findings_after"] = self._turn["findings_after"] or self._request.messages[-1].id
        said = [*state["producer_history"], user(prompts.guidance(state["guidance"]))]
        findings = Request([turn for turn in said if turn["content"]]).messages()
        messages = turns.with_findings(self._turn, self._request.messages, findings)
        request = Request(transcript.turns(messages), stream=self.loop.streams_drafts)
        return request, self._request.override(messages=messages)

    def _rewrite(self, state: LoopState, node: NodeContext) -> tuple[Request, ModelRequest[Any]]:
        """Tool results are given as text, since some providers refuse them when no tool is on offer."""
        # Later middleware will add to the system prompt again, so it is given as it came to us.
        own = self._request.system_message
        run = {**state["run"], "background": {**state["run"]["background"], "rules": transcript.rules(self._messages)}}
        writer = ResolvedRole(self.loop.producer(state["run"]).model, instructions=str(own.text) if own else "")
        request = drafting.request_for(writer, cast(LoopState, {**state, "run": run}), node)
        system, *messages = Request(request.turns, attachments=transcript.attachments(self._messages)).messages()
        sent = self._request.override(
            system_message=cast(SystemMessage, system),
            messages=cast(list[AnyMessage], messages),
            tools=[],
            tool_choice=None,
        )
        return request, sent

    def _keep(self, outcome: Outcome, draft: str) -> None:
        if (value := outcome.response.structured_response) is None:
            return
        self._values[key := digest(draft)] = value
        if not outcome.wants_tools:
            messages = cast(list[AnyMessage], outcome.response.result)
            self._turn["answers"] = {**self._turn["answers"], key: messages}

    def _answer(self, report: Report) -> ModelResponse[Any]:
        key, unverified = digest(report["output"]), report["status"] == "unverified"
        value = self._value(report)
        as_written = not unverified or self.loop.on_unverified == "plain"
        if as_written and value is not None and key in self._turn["answers"]:
            return ModelResponse(list(self._turn["answers"][key]), value)
        if unverified and self.loop.on_unverified == "raise":  # It is raised at the end, where no retry can catch it.
            text = WITHHELD
        else:
            text = report["output"] if value is not None and not unverified else message_text(report, self.loop)
        written = self.inline.state.get("written", {}).get(key)
        if isinstance(written, AIMessage) and written.tool_calls:
            written = written.model_copy(update={"tool_calls": [], "content": "", "additional_kwargs": {}})
        return ModelResponse([final_message(text, report, self.loop, written, self._messages)], value)

    def _value(self, report: Report) -> Any:
        if (key := digest(report["output"])) in self._values:
            return self._values[key]
        if self.loop.declared_type and (best := report["best_iteration"]):
            with suppress(ValueError):
                return self.loop.declared_type.parse(
                    report["output"], report["iterations"][best - 1].get("type_name", "")
                )
        return None
