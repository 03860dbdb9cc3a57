"""Puts one draft before each critic. It may call tools first, and is asked once more if its answer is unusable."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from redraft.decisions.histories import assistant, conversation, critic_history, user
from redraft.decisions.outcomes import declined, with_usage
from redraft.decisions.panel import Vote, with_votes
from redraft.decisions.verdicts import DISPUTE, UnusableVerdict, Verdict, read_sentinel, read_structured
from redraft.models.request import Reply, Request
from redraft.models.role import ResolvedRole
from redraft.prompts import critic, producer
from redraft.prompts.fence import paragraphs
from redraft.runtime.budget import Stopped
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import NodeContext
from redraft.runtime.tools import call_tool
from redraft.state.findings import Criterion
from redraft.state.report import CRITIC, UNANSWERABLE, Iteration, ToolCall, add_usage, blockers
from redraft.state.run import LoopState, Run, Stop, Turn

ATTEMPTS = 2
TOOL_CALLS = 6
"""The most that one critic may make for one draft."""


async def review(draft: Iteration, state: LoopState, node: NodeContext) -> tuple[Iteration, Stop | None]:
    """The draft's record with the critics' verdict, and a reason to stop if they could not give one."""
    run, before = state["run"], node.budget.total()
    criteria, roles = _criteria(draft, run, node.loop), node.loop.critics(run)
    reviews = [_Review(draft, criteria, role, place, state, node) for place, role in enumerate(roles)]
    judged, stop = with_votes(draft, await node.gather([each.vote() for each in reviews]), node.loop.quorum)
    return with_usage(judged, CRITIC, {**add_usage(node.budget.total(), before, sign=-1), "seconds": 0.0}), stop


def _criteria(draft: Iteration, run: Run, loop: LoopConfig) -> list[Criterion]:
    if declined(draft):
        return [Criterion(critic.CANNOT_BE_DONE, id=UNANSWERABLE)]
    inputs, in_parts = run["inputs"], draft.get("parts_passed")
    own = () if in_parts else loop.recipe.criteria(inputs, draft["draft"])
    criteria = [
        *(Criterion(each) if isinstance(each, str) else each for each in own),
        *loop.asked_criteria([*inputs["criteria"], *(() if in_parts else run["standing_rubric"])]),
    ]
    if run["settings"]["verdict"] == "sentinel":  # It gives no score for an optional one to count toward.
        criteria = [criterion for criterion in criteria if criterion.required is not False]
    if not in_parts and all(criterion.required is False for criterion in criteria):
        criteria += critic.RUBRIC  # A critic that could not fail the draft would be no check.
    disputed = enumerate(blockers(draft["findings"]))
    return [*criteria, *(Criterion(critic.no_fault(finding), id=f"{DISPUTE}{index}") for index, finding in disputed)]


@dataclass
class _Review:
    """One critic's work on one draft."""

    draft: Iteration
    criteria: list[Criterion]
    role: ResolvedRole
    place: int
    state: LoopState
    node: NodeContext
    calls: list[ToolCall] = field(default_factory=list)

    async def vote(self) -> Vote:
        try:
            verdict, stop = await self._verdict() if self.criteria else Verdict([], 1.0), None
        except Stopped as stopped:
            verdict, stop = None, stopped.halt
        names = [role.model.name for role in self.node.loop.critics(self.state["run"])]
        name = names[self.place] + f" ({self.place + 1})" * (names.count(names[self.place]) > 1)
        return Vote(name, verdict, stop, self.calls)

    async def _verdict(self) -> Verdict:
        settings = self.state["run"]["settings"]
        structured = settings["verdict"] == "structured"
        if not structured and any(criterion.proof is not None for criterion in self.criteria):
            raise Stopped("error", "These criteria need quotes, which only structured verdicts give.")
        target = None if declined(self.draft) else settings["target_score"]
        problem = ""
        for attempt in range(ATTEMPTS):
            reply = await (self._ask(problem=problem) if attempt else self._after_tools())
            try:
                if reply.fault:
                    raise UnusableVerdict(reply.fault)
                if structured:
                    return read_structured(reply.text, self.criteria, self.draft["draft"], target)
                return read_sentinel(reply.text, self.criteria)
            except UnusableVerdict as error:
                problem = str(error)
        raise Stopped("error", f"The critic gave no usable verdict in {ATTEMPTS} tries. {problem}")

    async def _after_tools(self) -> Reply:
        """The critic's first answer, once it has made the calls that it wants or may."""
        own = self.node.loop.recipe.critic_tools(self.state["run"]["inputs"], self.draft["draft"])
        tools = {} if self.role.model.embedded else {tool.name: tool for tool in (*own, *self.role.tools)}
        while tools and len(self.calls) < TOOL_CALLS:
            reply = await self._ask(list(tools.values()))
            if not reply.wanted_tools:
                return reply
            for wanted in reply.wanted_tools[: TOOL_CALLS - len(self.calls)]:
                self.calls.append(await call_tool(tools, wanted["name"], wanted["args"], self.node))
        return await self._ask()

    async def _ask(self, tools: Sequence[BaseTool] = (), problem: str = "") -> Reply:
        structured = self.state["run"]["settings"]["verdict"] == "structured"
        schema = critic.verdict_schema(len(self.criteria), bounded=self.role.model.embedded) if structured else None
        # Results are shown as text, which every provider takes, with or without the tools that gave them.
        offer = critic.tools_offered(TOOL_CALLS - len(self.calls)) if tools else ""
        system, turns = self._prompt(paragraphs(critic.findings_of_tools(self.calls, "You"), offer))
        opening = turns[0]["content"]
        turns = conversation(system, *turns, user(problem and critic.ask_again(problem)))
        schemas = [convert_to_openai_tool(tool) for tool in tools]
        # Two critics on one model must not be served each other's cached reply.
        sample = self.place * ATTEMPTS + bool(problem)
        request = Request(turns, schema, sample=sample, tools=schemas, opening=opening)
        return await self.node.ask("critic", self.role, request)

    def _prompt(self, tools: str) -> tuple[str, list[Turn]]:
        state, draft, recipe = self.state, self.draft, self.node.loop.recipe
        if draft.get("parts_passed"):  # The source is too long to show, and so are the earlier drafts.
            state = {**state, "run": {**state["run"], "context": ""}, "producer_history": [], "iterations": []}
        run, settings = state["run"], state["run"]["settings"]
        if settings["critic_mode"] == "self":
            brief = paragraphs(recipe.critic_brief, self.role.instructions)
            return producer.system(recipe.brief, self.node.loop.producer(run).instructions, run), [
                user(producer.request(run, state["guidance"])),
                *state["producer_history"],
                assistant(producer.own_draft(draft["draft"], recipe.language)),
                user(critic.self_review(draft, self.criteria, brief, settings["verdict"], tools)),
            ]
        return critic.system(recipe.critic_brief, self.role.instructions, settings["verdict"]), [
            user(critic.assignment(run)),
            *critic_history(state["iterations"], settings, self.place),
            user(critic.review(draft, self.criteria, tools)),
        ]
