"""The keys of `redraft.toml`, and what each may hold. An error names the key, and never shows a secret."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import fields
from difflib import get_close_matches
from inspect import Parameter, signature
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from pydantic import Field

from redraft.errors import InputError
from redraft.graphs.launch import Row, without_password
from redraft.models.spec import ModelSpec, Price
from redraft.state.findings import Criterion
from redraft.state.settings import Limits, Settings
from redraft.state.validation import validated

ROLES = ("model", "critic", "reviser", "route", "second_opinion")
"""The settings that name models."""
OPTIONAL_ROLES = ("critic", "second_opinion")
"""Those that may be `none`."""
SETTINGS: dict[str, Any] = {
    **get_type_hints(Settings, include_extras=True),
    "model": str,
    "critic": Annotated[list[str], Field(min_length=1)],
    "quorum": Annotated[int, Field(ge=1)],
    "reviser": str,
    "route": str,
    "second_opinion": list[str],
    "criteria": list[Any],
    "checks": list[str],
    "ceilings": Limits,
    "remember": dict[str, Any],
}
MODEL_KEYS = ("spec", "base_url", "api_key_env", "price")
OPTION_OF_INPUT = {"constraints": "constraint", "database": "db"}
"""The inputs whose option has another name. The file takes either."""

_SECRET = re.compile(r"(?:^|[_-])(?:api[_-]?key|secret|password|token|authorization|(?:access|subscription)[_-]key)$")


def nearest(key: str, known: Iterable[str]) -> str:
    near = get_close_matches(key.lower(), list(known), n=1)
    return f" Did you mean {near[0]}?" if near else ""


def refuse_unknown(given: Iterable[str], known: Collection[str], prefix: str) -> None:
    for key in given:
        if key not in known:
            advice = nearest(key, known) or f" Choose among: {', '.join(known)}."
            raise InputError(f"{prefix}{key} is not a key that can be set there.{advice}")


def tables(value: Any, name: str) -> dict[str, Row]:
    if not isinstance(value, dict) or not all(isinstance(table, dict) for table in value.values()):
        raise InputError(f"{name} holds a table for each name. Write [{name}.NAME], and its keys below that.")
    return value


def settings(table: Row, prefix: str, models: Collection[str], *, also: Iterable[str]) -> Row:
    """The table's settings, validated. `also` names the other keys that may stand there."""
    refuse_unknown(table, [*SETTINGS, *also], prefix)
    values = {key: _typed(value, SETTINGS[key], prefix + key) for key, value in table.items()}
    for role in values.keys() & set(ROLES):
        for name in values[role] if isinstance(values[role], list) else [values[role]]:
            if ":" not in name and name not in (*models, "local") and not (name == "none" and role in OPTIONAL_ROLES):
                advice = nearest(name, models) or " Write PROVIDER:NAME, or the NAME of a [models.NAME] table."
                raise InputError(f"{prefix}{role} is {name!r}, which is not a model.{advice}")
    refuse_unknown(table.get("ceilings", ()), Limits.__annotations__, f"{prefix}ceilings.")
    if "remember" in values:
        from redraft.memory.settings import Memory

        refuse_unknown(values["remember"], [field.name for field in fields(Memory)], f"{prefix}remember.")
        validated(Memory, values["remember"], f"{prefix}remember")
    if "criteria" in values:
        values["criteria"] = [_criterion(item, f"{prefix}criteria") for item in values["criteria"]]
    return values


def model(table: Row, place: str) -> ModelSpec:
    """A `[models.NAME]` table. The keys that are not Redraft's own go to the client."""
    for key in _secrets(table, place):
        raise InputError(f"{key} holds a secret. Put it in a variable, and give that variable's name as api_key_env.")
    for key in table.keys() - set(MODEL_KEYS):
        if near := get_close_matches(key, MODEL_KEYS, n=1, cutoff=0.75):
            raise InputError(f"{place}.{key} is not a key of a model. Did you mean {near[0]}?")
        if key in SETTINGS and "spec" in table:
            raise InputError(f"{place}.{key} is a setting of the graphs. Move it above the first [table].")
    if not isinstance(table.get("spec"), str):
        raise InputError(f'{place} has no spec. Add spec = "PROVIDER:NAME".')
    own = {key: validated(str, table[key], f"{place}.{key}") for key in ("base_url", "api_key_env") if key in table}
    price = table.get("price")
    if isinstance(price, dict):
        refuse_unknown(price, [field.name for field in fields(Price)], f"{place}.price.")
    if price is not None and not (isinstance(price, dict) and price.keys() >= {"input", "output"}):
        raise InputError(
            f"{place}.price is not valid. Write {{ input = 1.25, output = 10 }}: dollars a million tokens."
        )
    client = {key: value for key, value in table.items() if key not in MODEL_KEYS}
    try:
        return ModelSpec(table["spec"], **own, settings=client, price=Price(**price) if price else None)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def options_of(command: Callable[..., Any]) -> dict[str, Parameter]:
    """A graph's own options, under each name that they go by."""
    options = dict(signature(command).parameters)
    return options | {alias: options[name] for alias, name in OPTION_OF_INPUT.items() if name in options}


def as_option(value: Any, option: Parameter, place: str) -> Any:
    """The value as Typer would give it."""
    return _typed(value, get_args(option.annotation)[0], place)


def argument(value: Any, option: Parameter, place: str, folder: Path) -> Any:
    """The file's value for one of a command's options, with paths taken from the file's folder."""
    typed, metavar = as_option(value, option, place), get_args(option.annotation)[1].metavar
    if without_password(typed) != typed:
        raise InputError(f"{place} holds a password. Leave it out, and set it in a variable such as PGPASSWORD.")

    def placed(item: Any) -> Any:
        is_path = isinstance(item, Path) or (metavar == "PATH_OR_URL" and "://" not in item)
        return type(item)(folder / Path(item).expanduser()) if is_path else item

    return list(map(placed, typed)) if isinstance(typed, list) else placed(typed)


def given_input(value: Any, place: str, folder: Path) -> Any:
    """`{ file = "notes.md" }` stands for that file's text."""
    if isinstance(value, dict) and value.keys() == {"file"}:
        return folder / validated(Path, value["file"], f"{place}.file").expanduser()
    return value


def _typed(value: Any, hint: Any, place: str) -> Any:
    """A lone value stands for a list of one."""
    kinds = get_args(hint) if get_origin(hint) in (Union, UnionType, Annotated) else (hint,)
    if not isinstance(value, list) and any(get_origin(kind) is list for kind in kinds):
        value = [value]
    return validated(hint, value, place)


def _criterion(item: Any, place: str) -> str | Criterion:
    if not isinstance(item, dict):
        return validated(str, item, place)
    refuse_unknown(item, ("text", "required", "weight"), f"{place}.")
    return validated(Criterion, item, place)


def _secrets(value: Any, place: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, str) and _SECRET.search(key.lower()):
                yield f"{place}.{key}"
            yield from _secrets(inner, f"{place}.{key}")
    elif without_password(value) != value:
        yield place
