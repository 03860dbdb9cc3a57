"""JSON that meets a schema, with values that are true to the source."""

import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Unpack

from pydantic import BaseModel, Field

from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.extract import prompts, strict_json
from redraft.graphs.extract.checks import schema_checks
from redraft.graphs.extract.defects import defects
from redraft.graphs.extract.values import difference
from redraft.graphs.loop import create_graph
from redraft.models.role import ModelLike, Role
from redraft.prompts.fence import paragraphs
from redraft.runtime.options import Options
from redraft.runtime.recipe import IsRight, PreparedTask, Recipe, RunRequest
from redraft.state.inputs import SourceInput
from redraft.state.report import Iteration


class ExtractInput(SourceInput, total=False):
    schema: Annotated[dict[str, Any], Field(description="The JSON Schema that the output must meet.")]


class Extract(Recipe[ExtractInput]):
    name = "extract"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF
    language = "json"

    def __init__(self, schema: dict[str, Any] | type[BaseModel] | None) -> None:
        self.model = schema if isinstance(schema, type) and issubclass(schema, BaseModel) else None
        super().__init__(task=prompts.TASK, schema=self.model.model_json_schema() if self.model else schema)

    def prepare(self, request: RunRequest[ExtractInput]) -> PreparedTask[ExtractInput]:
        from redraft.graphs.extract.validator import vet

        # A form sends an untouched schema as {}.
        schema, source = request.inputs.get("schema") or self.defaults.get("schema"), request.inputs.get("source")
        if not schema:
            raise InputError("There is no schema. Give a JSON Schema as schema, or with --schema FILE.")
        if request.inputs["task"] == prompts.TASK and not source and "draft" not in request.inputs:
            raise InputError("There is nothing to extract from. Give a source, or a task that holds the text.")
        unknown = vet(schema)
        warnings = [f"The format {name!r} is unknown, so it was not checked." for name in unknown]
        if source and not request.has_critic:
            warnings.append(
                "With no critic, the values were not judged against the source. Code only looked up their digits."
            )
        context = paragraphs(prompts.schema(schema), request.background())
        return PreparedTask(context, warnings=warnings, notes={**request.inputs, "schema": schema})

    def checks(self, inputs: ExtractInput) -> Sequence[Check]:
        model = self.model if inputs["schema"] == self.defaults.get("schema") else None
        return schema_checks(inputs["schema"], inputs.get("source", ""), model, inputs["task"])

    def criteria(self, inputs: ExtractInput, draft: str) -> Sequence[str]:
        return prompts.RUBRIC_WITH_SOURCE if inputs.get("source") else prompts.RUBRIC

    def compare(self, inputs: ExtractInput, draft: str, opinion: str) -> str | None:
        return difference(strict_json.parse(draft), strict_json.parse(opinion))

    def details(self, inputs: ExtractInput, best: Iteration) -> dict[str, Any]:
        return {"not_in_source": [], **best["details"]}

    def choose(self, inputs: ExtractInput, blocks: list[str]) -> str:
        return strict_json.among(blocks, inputs["schema"])

    def scorer(self, inputs: ExtractInput, gold: Any) -> IsRight:
        from redraft.graphs.extract.gold import same_value

        return same_value(gold, inputs.get("schema"))

    def defects(self, inputs: ExtractInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(draft)

    def draft_of(self, inputs: ExtractInput, gold: Any) -> str | None:
        from redraft.graphs.extract.gold import value_of

        draft: object = inputs.get("draft")  # A row of JSON may hold the value itself.
        if draft is None and gold is not None:
            return json.dumps(value_of(gold, inputs.get("schema")), ensure_ascii=False)
        return json.dumps(draft, ensure_ascii=False) if isinstance(draft, dict | list) else inputs.get("draft")


def create_extract_graph(
    producer: Role | ModelLike | None = None,
    *,
    schema: dict[str, Any] | type[BaseModel] | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[ExtractInput, dict[str, Any]]:
    """A graph that writes JSON.

    Args:
        producer: What writes the drafts. See `create_graph`.
        schema: A JSON Schema or a Pydantic model, for runs that bring none.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    return create_graph(Extract(schema), producer, **options)
