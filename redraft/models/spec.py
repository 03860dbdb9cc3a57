"""A model's spec together with its own endpoint, key, client settings and price."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from redraft.errors import InputError


@dataclass(frozen=True)
class Price:
    """What a model costs, in US dollars a million tokens.

    Args:
        input: The price of the prompt.
        output: The price of the reply, with its reasoning.
        cached_input: The price of input that the provider reads from its cache. By default, that of `input`.
        cache_write: The price of input that the provider writes to its cache. By default, that of `input`.
    """

    input: float
    output: float
    cached_input: float | None = None
    cache_write: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            optional = value is None and name.startswith("cache")
            if not optional and (type(value) not in (int, float) or not 0 <= value < math.inf):
                raise InputError(f"The {name} price is {value!r}. Give a number: US dollars a million tokens.")


@dataclass(frozen=True)
class ModelSpec:
    """A model with settings of its own. It is accepted wherever a spec string is.

    Args:
        spec: `PROVIDER:NAME`, as `init_chat_model` takes it, or `local`.
        base_url: The endpoint, in place of the provider's own and of any in the environment.
        api_key_env: The name of the environment variable that holds the key.
        settings: Keyword arguments for the LangChain client, such as `reasoning_effort`.
        price: What it costs, in place of the price list's figure.
    """

    spec: str
    _: KW_ONLY
    base_url: str | None = None
    api_key_env: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    price: Price | None = None

    def __post_init__(self) -> None:
        # Neither message repeats the value, which may be a secret in the wrong place.
        if self.base_url is not None and not re.match(r"https?://[^/\s]", self.base_url):
            raise InputError(f"The base_url of {self.spec} is not a URL. Begin it with https:// or http://.")
        if self.api_key_env is not None and not self.api_key_env.isidentifier():
            raise InputError(f"The api_key_env of {self.spec} must name an environment variable, not hold a key.")
        if self.price is not None and not isinstance(self.price, Price):
            raise InputError(f"The price of {self.spec} is not a Price. Give Price(input=..., output=...).")

    def __str__(self) -> str:
        return self.spec.strip()

    def secrets(self) -> list[str]:
        """The keys that no message may repeat."""
        keys = os.environ.get(self.api_key_env or ""), self.settings.get("api_key")
        return [key for key in keys if key and isinstance(key, str)]


def as_spec(given: str | ModelSpec) -> ModelSpec:
    return ModelSpec(given) if isinstance(given, str) else given
