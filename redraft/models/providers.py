"""What differs between providers, as data, and the spec strings that name them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from redraft.errors import InputError, missing_extra
from redraft.models.local import weights
from redraft.models.spec import ModelSpec, as_spec


@dataclass(frozen=True)
class Provider:
    module: str
    client: str
    keys: tuple[str, ...] = ()
    default_model: str = ""
    extra: str = ""
    price_list: str | None = None
    """Its name in genai-prices. `None`: it runs on the user's machine, for nothing."""
    timeout: float = 180
    # The loop retries, inside the time budget, so the clients must not.
    arguments: Mapping[str, Any] = field(default_factory=lambda: {"max_retries": 0})


PROVIDERS = {
    "openai": Provider("langchain_openai", "ChatOpenAI", ("OPENAI_API_KEY",), "gpt-6.1-terra", price_list="openai"),
    "google_genai": Provider(
        "langchain_google_genai",
        "ChatGoogleGenerativeAI",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "gemini-flash-latest",
        price_list="google",
        arguments={"max_retries": 1},  # This client counts attempts.
    ),
    "anthropic": Provider(
        "langchain_anthropic",
        "ChatAnthropic",
        ("ANTHROPIC_API_KEY",),
        "claude-sonnet-5-6",
        extra="anthropic",
        price_list="anthropic",
    ),
    "ollama": Provider(
        "langchain_ollama", "ChatOllama", extra="ollama", timeout=900, arguments={"client_kwargs": {"timeout": 3600}}
    ),
    "local": Provider("xllamacpp", "", extra="local", timeout=1800),
}


def default_spec() -> str:
    """`REDRAFT_MODEL`, else the provider whose key is set, else the embedded engine."""
    keyed = (f"{name}:{p.default_model}" for name, p in PROVIDERS.items() if _has_key(p))
    return os.environ.get("REDRAFT_MODEL") or next(keyed, "local")


def parse_spec(given: str | ModelSpec) -> tuple[str, str]:
    """The provider and the model's name. Refuses, offline, whatever cannot work."""
    own = as_spec(given)
    spec = own.spec
    prefix, _, name = spec.strip().partition(":")
    if prefix not in PROVIDERS:
        raise InputError(
            f"Unknown provider in the model {spec!r}. Use PROVIDER:NAME with one of: {', '.join(PROVIDERS)}."
        )
    provider = PROVIDERS[prefix]
    if provider.extra and not find_spec(provider.module):
        raise missing_extra(provider.extra)
    if prefix == "local":
        weights.validate(name)
    elif not name:
        raise InputError(f"The model {spec!r} has no name. Use {prefix}:NAME.")
    if own.api_key_env and not os.environ.get(own.api_key_env):
        raise InputError(f"{spec} needs a key. Set {own.api_key_env}.")
    keyed = own.api_key_env or (prefix == "openai" and (own.base_url or compatible_server()))
    if provider.keys and not _has_key(provider) and not keyed:
        raise InputError(f"{spec} needs a key. Set {provider.keys[0]}, or use the model 'local'.")
    return prefix, name


def compatible_server() -> str | None:
    return os.environ.get("OPENAI_BASE_URL") or None


def _has_key(provider: Provider) -> bool:
    return any(os.environ.get(key) for key in provider.keys)
