"""JSON that meets a schema, with values that are true to the source."""

from collections.abc import Sequence
from typing import Annotated, Any, Unpack

from pydantic import BaseModel, Field

from redraft.checks import strict_json
from redraft.checks.base import Check
from redraft.checks.schema import schema_checks
from redraft.errors import InputError
from redraft.graphs.frame import Graph
from redraft.graphs.loop import build
from redraft.models.role import ModelLike, Role
from redraft.prompts import extract as prompts
from redraft.prompts.fence import paragraphs
from redraft.runtime.options import Options
from redraft.runtime.recipe import Assignment, Inputs, Job, Recipe
from redraft.state.findings import Criterion
from redraft.state.inputs import SourceInput


class ExtractInput(SourceInput, total=False):
    schema: Annotated[dict[str, Any], Field(description="The JSON Schema that the output must meet.")]


class Extract(Recipe):
    name = "extract"
    inputs = ExtractInput
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF
    language = "json"

    def __init__(self, schema: dict[str, Any] | type[BaseModel] | None) -> None:
        self.model = schema if isinstance(schema, type) and issubclass(schema, BaseModel) else None
        super().__init__(task=prompts.TASK, schema=self.model.model_json_schema() if self.model else schema)

    def assign(self, job: Job) -> Assignment:
        from redraft.checks.validator import vet

        # A form sends an untouched schema as {}.
        schema, source = job.inputs.get("schema") or self.defaults.get("schema"), job.inputs.get("source")
        if not schema:
            raise InputError("There is no schema. Give a JSON Schema as schema, or with --schema FILE.")
        if job.inputs["task"] == prompts.TASK and not source and "draft" not in job.inputs:
            raise InputError("There is nothing to extract from. Give a source, or a task that holds the text.")
        unknown = vet(schema)
        warnings = [f"The format {name!r} is unknown, so it was not checked." for name in unknown]
        if source and not job.has_critic:
            warnings.append("With no critic, the values were not judged against the source.")
        context = paragraphs(prompts.schema(schema), super().assign(job).context)
        return Assignment(context, warnings=warnings, notes={"schema": schema})

    def checks(self, inputs: Inputs) -> Sequence[Check]:
        model = self.model if inputs["schema"] == self.defaults.get("schema") else None
        return schema_checks(inputs["schema"], inputs.get("source", ""), model)

    def criteria(self, inputs: Inputs, draft: str) -> Sequence[Criterion]:
        rubric = prompts.RUBRIC_WITH_SOURCE if inputs.get("source") else prompts.RUBRIC
        return [Criterion(text, strict=True) for text in rubric]

    def choose(self, inputs: Inputs, blocks: list[str]) -> str:
        return strict_json.among(blocks, inputs["schema"])


def create_extract_graph(
    producer: Role | ModelLike | None = None,
    *,
    schema: dict[str, Any] | type[BaseModel] | None = None,
    **options: Unpack[Options],
) -> Graph:
    """A graph that writes JSON. `schema` is a JSON Schema or a Pydantic model, for runs that bring none."""
    return build(Extract(schema), producer, options)
