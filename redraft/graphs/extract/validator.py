"""The jsonschema library, made safe for a stranger's schema: it fetches nothing, and it ends."""

import copy
import re
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import regex
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from redraft.checks import patterns
from redraft.errors import InputError

SECONDS = 5.0

_REFERENCES = ("$ref", "$dynamicRef")
_FORMATS = FormatChecker()


@_FORMATS.checks("email")
def _is_email(value: object) -> bool:
    """The library's own test is only for an @."""
    address = r"[^@\s<>(),;:.]+(?:\.[^@\s<>(),;:.]+)*@[\w-]+(?:\.[\w-]+)*"
    return not isinstance(value, str) or bool(re.fullmatch(address, value))


def vet(schema: dict[str, Any]) -> list[str]:
    """Refuses a schema that cannot be used, and returns the formats in it that nothing can check."""
    dialect = _dialect(schema)
    try:
        dialect.check_schema(schema, format_checker=None)
        parts = list(_parts(schema, dialect, vetting=True))
    except SchemaError as error:
        raise InputError(f"The schema is not valid at {error.json_path}: {error.message:.200}. Correct it.") from None
    except RecursionError:
        raise InputError("The schema is nested too deeply. Flatten it with $ref.") from None
    if not schema.keys() & dialect.VALIDATORS.keys():
        raise InputError('The schema would accept anything. Give a JSON Schema, with "type" and "properties".')
    for part in parts:
        for source in [*part.get("patternProperties", ()), *filter(None, [part.get("pattern")])]:
            _compiled(source)
    return sorted({part["format"] for part in parts if "format" in part} - _FORMATS.checkers.keys())


def errors_in(value: Any, schema: dict[str, Any], *, formats: bool) -> Iterator[ValidationError]:
    dialect, schema = _dialect(schema), copy.deepcopy(schema)
    deadline, keys = time.monotonic() + SECONDS, set(_keys(value))

    def timed(keyword: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the schema took over {SECONDS:g} s. Simplify it.")
            return keyword(*arguments)

        return run

    for part in list(_parts(schema, dialect)):
        part.pop("$schema", None)  # At each one, the library would go back to its own validator.
        if "patternProperties" in part:
            part["patternProperties"] = {_spelt_out(p, keys): sub for p, sub in part["patternProperties"].items()}
    keywords = {**dialect.VALIDATORS, "pattern": _pattern, "multipleOf": _multiple_of}
    bounded = validators.extend(dialect, {name: timed(keyword) for name, keyword in keywords.items()})  # type: ignore[no-untyped-call]
    yield from bounded(schema, format_checker=_FORMATS if formats else None, registry=Registry()).iter_errors(value)


def _dialect(schema: dict[str, Any]) -> Any:
    """People write the address of a draft with either scheme."""
    place = str(schema.get("$schema")).partition("://")[2]
    older = validators.validator_for({"$schema": f"http://{place}"}, Draft202012Validator)
    return validators.validator_for({"$schema": f"https://{place}"}, older)


def _parts(schema: dict[str, Any], dialect: Any, *, vetting: bool = False) -> Iterator[dict[str, Any]]:
    """Each subschema once, those that only a reference reaches included."""
    specification = specification_with(dialect.ID_OF(dialect.META_SCHEMA))
    root = specification.create_resource(schema)
    waiting, referred, seen = [(root, Registry().resolver_with_root(root))], list[Any](), set()
    while waiting or referred:
        if waiting:
            resource, resolver = waiting.pop()
        else:
            target = referred.pop()
            resource, resolver = specification.create_resource(target.contents), target.resolver
            if vetting and id(target.contents) not in seen:  # The metaschema has not looked here.
                dialect.check_schema(target.contents, format_checker=None)
        if isinstance(part := resource.contents, dict) and id(part) not in seen:
            seen.add(id(part))
            yield part
            waiting += [(inner, resolver.in_subresource(inner)) for inner in resource.subresources()]
            referred += [_followed(part[name], resolver) for name in _REFERENCES if name in part]


def _followed(reference: str, resolver: Any, trail: tuple[int, ...] = ()) -> Any:
    try:
        target = resolver.lookup(reference)
    except (Unresolvable, ValueError, TypeError, AttributeError):
        raise InputError(
            f"The $ref {reference!r:.100} is not in the schema, and none is fetched. Put it in $defs."
        ) from None
    if id(target.contents) in trail or not isinstance(target.contents, dict | bool):
        raise InputError(f"The $ref {reference!r:.100} never reaches a schema. Point it at one.")
    if isinstance(target.contents, dict) and "$ref" in target.contents:
        _followed(target.contents["$ref"], target.resolver, (*trail, id(target.contents)))
    return target


def _compiled(source: str) -> regex.Pattern[str]:
    """As in JavaScript, whose patterns these are: `$` allows no final newline, and `\\d` is 0 to 9."""
    plain = {"$": r"\Z", r"\d": "[0-9]"}
    return patterns.compiled(
        re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]|\$", lambda token: plain.get(token[0], token[0]), source)
    )


def _spelt_out(source: str, keys: set[str]) -> str:
    """A pattern that lists the keys that `source` matches. The library runs it with `re`, which has no timeout."""
    compiled = _compiled(source)
    matching = "|".join(re.escape(key) + r"\Z" for key in keys if patterns.search(compiled, key))
    return rf"\A(?:{matching or '(?!)'})(?#{source.encode().hex()})"


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys(item)


def _pattern(validator: Any, source: str, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not patterns.search(_compiled(source), value):
        yield ValidationError(f"{value!r} does not match {source}")


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Iterator[ValidationError]:
    """In decimal, or 19.99 would be no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")
