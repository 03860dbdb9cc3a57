"""What each step must pass, and what the whole solution must."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from redraft.checks.base import Check
from redraft.graphs.reason import checks as solution
from redraft.graphs.reason import prompts
from redraft.graphs.reason.answers import are_alike, conclusion_of
from redraft.graphs.reason.defects import defects
from redraft.graphs.reason.gold import same_answer
from redraft.prompts.fence import paragraphs
from redraft.runtime.recipe import IsRight, PreparedTask, Recipe, RunRequest
from redraft.state.inputs import Input
from redraft.state.report import Iteration

MAX_STEPS = 12


class ReasonInput(Input, total=False):
    max_steps: Annotated[int, Field(ge=1, le=50, description="The most steps to propose, abandoned ones included.")]
    whole_first: Annotated[bool, Field(description="Draft the whole solution first, and search only if it fails.")]


class StepInput(Input, total=False):
    background: str
    wishes: list[str]
    steps: list[str]
    dead_ends: list[tuple[str, str]]


class NextStep(Recipe[StepInput]):
    name = "reason_step"
    brief = prompts.STEP_BRIEF
    critic_brief = prompts.STEP_CRITIC_BRIEF
    rubric = prompts.STEP_RUBRIC

    def prepare(self, request: RunRequest[StepInput]) -> PreparedTask[StepInput]:
        inputs = request.inputs
        return PreparedTask(
            paragraphs(inputs["background"], prompts.so_far(inputs["steps"])),
            prompts.next_step(len(inputs["steps"]) + 1, inputs["wishes"], inputs["dead_ends"]),
        )

    def checks(self, inputs: StepInput) -> Sequence[Check]:
        tried = [*inputs["steps"], *(step for step, _ in inputs["dead_ends"])]
        return [solution.new_step(tried), solution.arithmetic(), solution.answer(inputs["steps"])]


class ReasonNotes(ReasonInput):
    sums_needed: bool


class ReasonDetails(TypedDict):
    answer: str | None
    calculations: list[str]


class Reason(Recipe[ReasonInput, ReasonNotes, ReasonDetails]):
    name = "reason"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF
    rubric = prompts.RUBRIC

    def __init__(self, max_steps: int, has_own_checks: bool, whole_first: bool) -> None:
        super().__init__(max_steps=max_steps, whole_first=whole_first)
        self.has_own_checks = has_own_checks

    def prepare(self, request: RunRequest[ReasonInput]) -> PreparedTask[ReasonNotes]:
        return PreparedTask(
            request.background(),
            warnings=[] if request.has_critic else ["With no critic, the sums were checked but the logic was not."],
            notes={**request.inputs, "sums_needed": not (request.has_critic or self.has_own_checks)},
        )

    def checks(self, inputs: ReasonNotes) -> Sequence[Check]:
        return [solution.arithmetic(needed=inputs["sums_needed"]), solution.answer()]

    def compare(self, inputs: ReasonNotes, draft: str, opinion: str) -> str | None:
        ours, theirs = conclusion_of(draft), conclusion_of(opinion)
        if theirs is None:
            raise ValueError("It has no final answer.")
        if ours is None:
            return f'The draft marks no final answer, and another solution answers "{theirs}".'
        return None if are_alike(ours, theirs) else f'The draft answers "{ours}", and another solution "{theirs}".'

    def details(self, inputs: ReasonNotes, best: Iteration) -> ReasonDetails:
        return {"answer": conclusion_of(best["draft"]), "calculations": best["details"].get("calculations", [])}

    def scorer(self, inputs: ReasonInput, gold: Any) -> IsRight:
        return same_answer(gold)

    def defects(self, inputs: ReasonInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(draft)
