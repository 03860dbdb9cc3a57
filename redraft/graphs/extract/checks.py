"""JSON that meets a schema, with the path of each error."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from pydantic import BaseModel, ValidationError

from redraft.checks.base import Check
from redraft.graphs.extract import strict_json
from redraft.graphs.extract.values import check_values, path
from redraft.state.findings import CheckResult, Finding

ERRORS_KEPT = 50
MESSAGE_CHARS = 300


def schema_checks(
    schema: dict[str, Any], source: str = "", model: type[BaseModel] | None = None, task: str = ""
) -> list[Check]:
    """The schema has passed `validator.vet`. If it is a Pydantic model's, the model's own validators run as well."""

    def meets_schema(draft: str) -> CheckResult:
        value = strict_json.parse(draft)
        findings = list(islice(_schema_findings(value, schema, formats=model is None), ERRORS_KEPT))
        if model and not findings:
            findings = list(islice(_model_findings(draft, model), ERRORS_KEPT))
        values = check_values(draft, source, task) if source else CheckResult()
        findings += values.findings
        return replace(values, findings=findings, share=1 / (1 + len(findings)))

    return [Check("json", _is_json, gate=True), Check("schema", meets_schema)]


def _is_json(draft: str) -> Finding | None:
    try:
        strict_json.parse(draft)
    except ValueError as error:
        return Finding(f"It is not valid JSON: {error}.", "Reply with one JSON value.", kind="json", subject="json")
    return None


def _schema_findings(value: Any, schema: dict[str, Any], *, formats: bool) -> Iterator[Finding]:
    from jsonschema.exceptions import best_match

    from redraft.graphs.extract.validator import errors_in

    for found in errors_in(value, schema, formats=formats):
        error = best_match([found])  # Within anyOf, the branch that came closest.
        message = error.message.partition(" any of the regexes: ")
        yield _finding(error.absolute_path, message[0] + " any allowed key" * bool(message[1]))


def _model_findings(draft: str, model: type[BaseModel]) -> Iterator[Finding]:
    try:
        model.model_validate_json(draft)
    except ValidationError as error:
        yield from (_finding(problem["loc"], problem["msg"]) for problem in error.errors())


def _finding(steps: Iterable[str | int], message: str) -> Finding:
    if len(message) > MESSAGE_CHARS:  # It starts with the whole value, and ends with what is wrong.
        message = f"{message[: MESSAGE_CHARS // 2]} ... {message[-MESSAGE_CHARS // 2 :]}"
    return Finding(f"{path(steps)}: {message}", kind="schema")
