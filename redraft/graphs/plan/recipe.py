"""A plan that keeps its constraints. Code does the sums and checks the order; the critic tests the rest."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, Unpack

from pydantic import Field
from typing_extensions import TypedDict

from redraft.checks.base import Check
from redraft.checks.checklist import Row, checklist, code_row, critic_row
from redraft.errors import InputError
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.loop import create_graph
from redraft.graphs.plan import prompts
from redraft.graphs.plan.amounts import Measure
from redraft.graphs.plan.checks import plan_checks
from redraft.graphs.plan.limits import Limit, limits_in
from redraft.models.role import ModelLike, Role
from redraft.runtime.options import Options
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.findings import Criterion
from redraft.state.inputs import Input
from redraft.state.report import Iteration
from redraft.text.sentences import split_sentences

ITEMS_FROM_TASK = 20
LIMIT_INPUTS: dict[Measure, Literal["budget", "max_minutes"]] = {"cost": "budget", "time": "max_minutes"}


class PlanInput(Input, total=False):
    constraints: Annotated[list[str], Field(description="What the plan must respect, besides what the task says.")]
    budget: Annotated[float, Field(ge=0, allow_inf_nan=False, description="The most that the steps may cost in all.")]
    max_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False, description="The longest that the plan may take.")]


class PlanNotes(PlanInput):
    limits: list[Limit]
    checklist: list[str]


class PlanDetails(TypedDict):
    checklist: list[Row]


class Plan(Recipe[PlanInput, PlanNotes, PlanDetails]):
    name = "plan"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF

    def prepare(self, request: RunRequest[PlanInput]) -> PreparedTask[PlanNotes]:
        given, limits = request.inputs.get("constraints", []), _limits(request.inputs)
        if not all(text.strip() for text in given):
            raise InputError("One of the constraints is empty. Remove it, or say what must hold.")
        unjudged = "With no critic, only the plan's sums, limits and numbering were checked, not its constraints."
        return PreparedTask(
            request.background(),
            prompts.instructions(given, limits),
            warnings=[] if request.has_critic else [unjudged],
            notes={
                **request.inputs,
                "limits": limits,
                "checklist": list(dict.fromkeys([*_items(request.inputs["task"]), *given])),
            },
        )

    def checks(self, inputs: PlanNotes) -> Sequence[Check]:
        return plan_checks(inputs["limits"])

    def criteria(self, inputs: PlanNotes, draft: str) -> Sequence[Criterion]:
        items = [Criterion(prompts.constraint(text), id=name) for name, text in _constraints(inputs)]
        return [*items, Criterion(prompts.RUBRIC, None, id="goal")]

    def details(self, inputs: PlanNotes, best: Iteration) -> PlanDetails:
        rows = [critic_row(best, name, text) for name, text in _constraints(inputs)]
        for measure, name in LIMIT_INPUTS.items():
            if readings := [each["unit"] + each["most"] for each in inputs["limits"] if each["measure"] == measure]:
                rows.append(code_row(best, "limits", f"{name}: {' or '.join(readings)}", measure))
        rows.append(code_row(best, "order", "Each step comes after those that it needs."))
        rows.append(code_row(best, "sums", "The totals are the sums of the steps."))
        return {"checklist": checklist(best, rows)}


def _limits(inputs: PlanInput) -> list[Limit]:
    """A limit that is given replaces all guesses at it."""
    given: list[Limit] = [
        {"measure": measure, "most": f"{inputs[name]:.15g}", "unit": "", "inferred": False}
        for measure, name in LIMIT_INPUTS.items()
        if name in inputs
    ]
    return [*given, *(limit for limit in limits_in(inputs["task"]) if LIMIT_INPUTS[limit["measure"]] not in inputs)]


def _items(task: str) -> list[str]:
    """Every sentence and list entry of the task, so that no model chooses what counts as a constraint."""
    lines = re.split(r";\s|\n(?! *[a-z])", task)
    pieces = [piece for line in lines for piece in split_sentences(re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line))]
    items = [" ".join(piece.split()) for piece in pieces if re.search(r"\w", piece)]
    for index in reversed(range(len(items) - 1)):
        if items[index].endswith(":"):  # A lead-in is nothing to test alone.
            items[index : index + 2] = [" ".join(items[index : index + 2])]
    size = max(1, -(-len(items) // ITEMS_FROM_TASK))
    return [" ".join(items[start : start + size]) for start in range(0, len(items), size)]


def _constraints(inputs: PlanNotes) -> list[tuple[str, str]]:
    return [(f"constraint {number}", text) for number, text in enumerate(inputs["checklist"], 1)]


def create_plan_graph(
    producer: Role | ModelLike | None = None,
    *,
    constraints: Sequence[str] | None = None,
    budget: float | None = None,
    max_minutes: float | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[PlanInput, PlanDetails]:
    """A graph that writes plans. Each of its own arguments stands in for an input that a run leaves out.

    Args:
        producer: What writes the drafts. See `create_graph`.
        constraints: What the plan must respect, besides what the task says.
        budget: The most that the steps may cost in all.
        max_minutes: The longest that the plan may take.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    return create_graph(Plan(constraints=constraints, budget=budget, max_minutes=max_minutes), producer, **options)
