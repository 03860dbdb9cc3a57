"""What the operator configures. An error names the variable and never shows its value, which may be a secret."""

import os
import re
from contextlib import suppress
from typing import Any, cast

from redraft.config.file import Config
from redraft.config.setup import memory_settings, model_named
from redraft.errors import InputError
from redraft.graphs.launch import Row
from redraft.models.role import as_model
from redraft.runtime.options import Options
from redraft.state.settings import Limits, Settings
from redraft.state.validation import validated
from redraft.variables import mapping_in, pairs_in

CEILINGS: dict[str, Any] = {
    "max_iterations": 10,
    "candidates": 4,
    "time_budget": 1800,
    "token_budget": 1_000_000,
    "cost_budget": None,
    "max_input_chars": 500_000,
}
SHORTEST_KEY = 16
RESERVED_USERS = ("local", "system")
"""The user of a server with no keys, and the owner of a server's own assistants."""


def options(config: Config | None = None, chosen: Row | None = None) -> Options:
    """The options that a served graph is built with: the variables, over what `redraft.toml` has `chosen` for it."""
    config, chosen = config or Config(), chosen or {}
    in_file = chosen.get("ceilings", {}) | {name: chosen[name] for name in ["max_input_chars"] if name in chosen}
    ceilings = {name: _ceiling(name, in_file.get(name, default)) for name, default in CEILINGS.items()}
    size = ceilings.pop("max_input_chars")
    remember = chosen.get("remember", {})
    return Options(
        models={**chosen.get("models", {}), **_offered(config)},
        ceilings=cast(Limits, ceilings),
        max_input_chars=size,
        remember=memory_settings(remember) if isinstance(remember, dict) else remember,
    )


def users_by_key() -> dict[str, str]:
    """A user may have several keys, so that one can be replaced without a gap."""
    users: dict[str, str] = {}
    for number, (user, key) in enumerate(pairs_in("REDRAFT_API_KEYS"), 1):
        entry = f"Entry {number} of REDRAFT_API_KEYS"
        # The name becomes a label in the store, where a dot separates labels.
        if not re.fullmatch(r"[\w-]+", user, re.ASCII) or user in RESERVED_USERS:
            raise InputError(f"{entry} needs another user name: letters, digits, _ and -, and not local or system.")
        if len(key) < SHORTEST_KEY or not re.fullmatch(r"[\w+/=.~-]+", key, re.ASCII):
            raise InputError(f"{entry} has a short or malformed key. Make one with: openssl rand -hex 24")
        if users.setdefault(key, user) != user:
            raise InputError(f"{entry} repeats another user's key. Give each user their own.")
    if not users:
        raise InputError("A deployed server needs keys. Set REDRAFT_API_KEYS to USER=KEY,USER=KEY.")
    return users


def _offered(config: Config) -> dict[str, Any]:
    """The models that a caller may choose: those of `REDRAFT_MODELS`, else those of the file that can be used."""
    if listed := mapping_in("REDRAFT_MODELS"):
        return {name: model_named(config, spec) for name, spec in listed.items()}
    offered = {}
    for name in config.models:
        with suppress(InputError):  # It may be for developers' machines only. `redraft doctor` says what it lacks.
            offered[name] = as_model(model_named(config, name))
    return offered


def _ceiling(name: str, default: Any) -> Any:
    variable = "REDRAFT_MAX_" + name.removeprefix("max_").upper()
    if not (text := os.environ.get(variable, "").strip()):
        return default
    try:
        return dict(validated(Settings, {name: text}))[name]
    except InputError as error:
        raise InputError(str(error).replace(name, variable, 1)) from None
