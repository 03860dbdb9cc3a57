"""Validates a value at the edge, and says what is wrong in one line."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from redraft.errors import InputError

T = TypeVar("T")


@cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(schema)


def validated(schema: type[T], value: object, name: str = "") -> T:
    try:
        return cast(T, _adapter(cast(Any, schema)).validate_python(value))
    except ValidationError as error:
        raise InputError(first_problem(error, name)) from None


def first_problem(error: ValidationError, name: str = "") -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    place = ".".join(map(str, [name, *problem["loc"]])).strip(".")
    return f"{place} is not valid: {message}." if place else f"{message}."
