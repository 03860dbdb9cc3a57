"""The type that an agent's answer must have. A typed draft is the JSON text of such a value."""

import json
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from redraft.state.validation import first_problem


class OutputType:
    """Made from whatever `create_agent` takes as `response_format`: a schema, a union of them, or a strategy."""

    def __init__(self, response_format: Any) -> None:
        from langchain.agents.structured_output import AutoStrategy, ProviderStrategy, ToolStrategy

        if isinstance(response_format, AutoStrategy | ProviderStrategy):
            response_format = response_format.schema
        strategy = response_format if isinstance(response_format, ToolStrategy) else ToolStrategy(response_format)
        self._schemas = {spec.name: spec.json_schema for spec in strategy.schema_specs}
        self._adapters: dict[str, TypeAdapter[Any]] = {
            spec.name: TypeAdapter(spec.schema) for spec in strategy.schema_specs if not isinstance(spec.schema, dict)
        }
        self.names = list(self._schemas)

    @classmethod
    def like(cls, draft: str) -> "OutputType":
        """For a producer that declares no type: JSON with the keys of its own answer."""
        value = plain_value(draft)
        shape = {"type": "object", "required": list(value)} if isinstance(value, dict) else {}
        return cls({"title": "Answer", **shape})

    def json_schema(self) -> dict[str, Any]:
        schemas = list(self._schemas.values())
        return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}

    def parse(self, draft: str, variant: str = "") -> Any:
        """The draft's value. Raises `ValueError` if it fits no variant of the type.

        Two variants of a union may have the same fields, so the one that the agent chose is tried first.
        """
        try:
            data = json.loads(draft)
        except ValueError as error:
            raise ValueError(f"It is not JSON ({error}).") from None
        problems = []
        for name in sorted(self.names, key=lambda name: name != variant):
            try:
                if name in self._adapters:
                    return self._adapters[name].validate_json(draft)
                return _held_to(self._schemas[name], data)
            except ValueError as error:
                problems.append(first_problem(error) if isinstance(error, ValidationError) else str(error))
        raise ValueError(problems[0])


def as_draft(value: Any) -> str:
    plain = to_jsonable_python(value, by_alias=True, round_trip=True, serialize_unknown=True)
    return json.dumps(plain, ensure_ascii=False)


def plain_value(draft: str) -> Any:
    """The draft as plain JSON values, or `None` if it is not JSON."""
    try:
        return json.loads(draft, parse_constant=str, parse_int=_storable_integer)
    except (ValueError, RecursionError):
        return None


def _storable_integer(digits: str) -> int | str:
    """A checkpointer cannot store an integer beyond 64 bits."""
    return int(digits) if len(digits) < 19 else digits


def _held_to(schema: dict[str, Any], data: Any) -> Any:
    import jsonschema
    import referencing

    # With an empty registry, a reference in the schema is never fetched.
    validator = jsonschema.validators.validator_for(schema)(schema, registry=referencing.Registry())
    if problem := jsonschema.exceptions.best_match(validator.iter_errors(data)):
        raise ValueError(f"{problem.json_path}: {problem.message}.")
    return data
