"""What the operator configures. An error names the variable and never shows its value, which may be a secret."""

import os
import re
from typing import Any, cast

from redraft.errors import InputError
from redraft.memory import settings as memory_settings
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


def options() -> Options:
    """The options that every served graph is built with."""
    ceilings = {name: _ceiling(name) for name in CEILINGS}
    size = ceilings.pop("max_input_chars")
    return Options(
        models=mapping_in("REDRAFT_MODELS"),
        ceilings=cast(Limits, ceilings),
        max_input_chars=size,
        remember=memory_settings.from_environment(),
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


def _ceiling(name: str) -> Any:
    variable = "REDRAFT_MAX_" + name.removeprefix("max_").upper()
    if not (text := os.environ.get(variable, "").strip()):
        return CEILINGS[name]
    try:
        return dict(validated(Settings, {name: text}))[name]
    except InputError as error:
        raise InputError(str(error).replace(name, variable, 1)) from None
