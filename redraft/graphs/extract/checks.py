"""JSON that meets a schema, with the path of each error."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from pydantic import BaseModel, ValidationError

from redraft.checks.base import Check
from redraft.graphs.extract import strict_json
from redraft.state.findings import CheckResult, Finding
from redraft.text.arithmetic import NUMBER

ERRORS_KEPT = 50
ABSENT_SHOWN = 20
MESSAGE_CHARS = 300


def schema_checks(schema: dict[str, Any], source: str = "", model: type[BaseModel] | None = None) -> list[Check]:
    """The schema has passed `validator.vet`. If it is a Pydantic model's, the model's own validators run as well."""

    def meets_schema(draft: str) -> CheckResult:
        value = strict_json.parse(draft)
        findings = list(islice(_schema_findings(value, schema, formats=model is None), ERRORS_KEPT))
        if model and not findings:
            findings = list(islice(_model_findings(draft, model), ERRORS_KEPT))
        absent = list(_absent(value, [], _folded(source))) if source and not findings else []
        evidence = "\n".join(["These values are not in the source word for word:", *absent[:ABSENT_SHOWN]])
        return CheckResult(findings, 1 / (1 + len(findings)), evidence if absent else "", {"not_in_source": absent})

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
    return Finding(f"{_path(steps)}: {message}", kind="schema")


def _path(steps: Iterable[str | int]) -> str:
    return "$" + "".join(
        f".{step}" if str(step).isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]" for step in steps
    )


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _stated(value: str | float | None, source: str) -> bool:
    if isinstance(value, str):
        return _folded(value) in source
    return value is None or isinstance(value, bool) or abs(value) in _numbers(source)


@lru_cache(maxsize=1)
def _numbers(source: str) -> set[float]:
    return {float(number.replace(",", "")) for number in re.findall(NUMBER, source)}


def _absent(value: Any, steps: list[str | int], source: str) -> Iterator[str]:
    """A date or a category may rightly be reworded, so these only direct the critic's eye."""
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _absent(item, [*steps, step], source)
    elif not _stated(value, source):
        yield f"{_path(steps)}: {json.dumps(value, ensure_ascii=False):.100}"
