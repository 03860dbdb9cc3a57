"""A solution found one judged step at a time, and then judged whole.

prepare → backtrack → advance ⟲ → checks → critic → finalize
              ↑                              └─fail→ count_iteration → detect_stall ─┐
              └──────────────────────────────────────────────────────────────────────┘
"""

from collections.abc import Hashable, Sequence
from typing import Annotated, Any, Literal, Unpack, cast

from pydantic import Field

from redraft.checks import solution
from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.graphs.frame import Graph, compiled, frame
from redraft.graphs.loop import after_critic, after_person, build, onward
from redraft.models.role import ModelLike, Role
from redraft.nodes.advance import advancing
from redraft.nodes.backtrack import backtrack
from redraft.nodes.checks import checks
from redraft.nodes.count_iteration import count_iteration
from redraft.nodes.critic import critic
from redraft.nodes.detect_stall import detect_stall
from redraft.nodes.escalate import escalate
from redraft.prompts import reason as prompts
from redraft.prompts.fence import paragraphs
from redraft.runtime.loop import Loop
from redraft.runtime.options import Options
from redraft.runtime.recipe import Assignment, Inputs, Job, Recipe
from redraft.runtime.step import Node
from redraft.state.findings import Criterion
from redraft.state.inputs import Input
from redraft.state.report import Iteration
from redraft.state.search import SearchState

MAX_STEPS = 12
SHARED_WITH_STEPS = ("critic", "reviser", "models")


class ReasonInput(Input, total=False):
    max_steps: Annotated[int, Field(ge=1, le=50, description="The most steps to propose, abandoned ones included.")]


class StepInput(Input, total=False):
    background: str
    wishes: list[str]
    steps: list[str]
    dead_ends: list[tuple[str, str]]


class NextStep(Recipe):
    name = "reason_step"
    inputs = StepInput
    brief = prompts.STEP_BRIEF
    critic_brief = prompts.STEP_CRITIC_BRIEF

    def assign(self, job: Job) -> Assignment:
        inputs = job.inputs
        return Assignment(
            paragraphs(inputs["background"], prompts.so_far(inputs["steps"])),
            prompts.next_step(len(inputs["steps"]) + 1, inputs["wishes"], inputs["dead_ends"]),
        )

    def checks(self, inputs: Inputs) -> Sequence[Check]:
        tried = [*inputs["steps"], *(step for step, _ in inputs["dead_ends"])]
        return [solution.new_step(tried), solution.arithmetic(), solution.answer(inputs["steps"])]

    def criteria(self, inputs: Inputs, draft: str) -> Sequence[Criterion]:
        return [Criterion(text, strict=True) for text in prompts.STEP_RUBRIC]


class Reason(Recipe):
    name = "reason"
    inputs = ReasonInput
    brief = prompts.STEP_BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def __init__(self, max_steps: int, has_own_checks: bool) -> None:
        super().__init__(max_steps=max_steps)
        self.has_own_checks = has_own_checks

    def assign(self, job: Job) -> Assignment:
        return Assignment(
            super().assign(job).context,
            warnings=[] if job.has_critic else ["With no critic, the sums were checked but the logic was not."],
            notes={"sums_needed": not (job.has_critic or self.has_own_checks)},
        )

    def checks(self, inputs: Inputs) -> Sequence[Check]:
        return [solution.arithmetic(needed=inputs["sums_needed"]), solution.answer()]

    def criteria(self, inputs: Inputs, draft: str) -> Sequence[Criterion]:
        return [Criterion(text, strict=True) for text in prompts.RUBRIC]

    def details(self, inputs: Inputs, best: Iteration) -> dict[str, Any]:
        return {**best["details"], "answer": solution.answer_in(best["draft"])}


def after_advance(state: SearchState) -> Literal["advance", "checks", "escalate", "finalize"]:
    if state["halt"]:
        return "escalate" if after_critic(state) == "escalate" else "finalize"
    return "checks" if state["pending"] else "advance"


def create_reason_graph(
    producer: Role | ModelLike | None = None, *, max_steps: int = MAX_STEPS, **options: Unpack[Options]
) -> Graph:
    """A graph that solves a problem step by step. `max_iterations` counts whole solutions."""
    if options.get("route"):
        raise InputError("The reason graph judges every step, so it takes no route. Leave that out.")
    loop = Loop(Reason(max_steps, bool(options.get("checks"))), producer, options)
    shared = {name: value for name, value in options.items() if name in SHARED_WITH_STEPS}
    each_step = NextStep(background="", wishes=[], steps=[], dead_ends=[])
    advance = advancing(build(each_step, producer, cast(Options, {**shared, "checkpointer": False})))

    graph = frame(loop, SearchState)
    for node in (backtrack, advance, checks, critic, count_iteration, detect_stall, escalate):
        graph.add_node(node.__name__, Node(node, loop))
    graph.add_edge("prepare", "backtrack")
    graph.add_edge("backtrack", "advance")
    graph.add_conditional_edges("advance", after_advance)
    graph.add_edge("checks", "critic")
    graph.add_conditional_edges("critic", after_critic)
    graph.add_edge("count_iteration", "detect_stall")
    again: dict[Hashable, str] = {"compact": "backtrack", "finalize": "finalize"}
    graph.add_conditional_edges("detect_stall", onward, {**again, "escalate": "escalate"})
    graph.add_conditional_edges("escalate", after_person, again)
    return compiled(graph, loop, options)
