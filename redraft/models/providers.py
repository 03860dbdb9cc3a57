"""Reads a spec, and builds the LangChain client that it names."""

import os
import re
from copy import deepcopy
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.utils import get_pydantic_field_names

from redraft.errors import InputError, missing_extra
from redraft.models.failures import refusal_of_settings
from redraft.models.local import weights
from redraft.models.quirks import CLOSE, PROVIDERS, UNLISTED, Provider, inherited_arguments, listed_as
from redraft.models.spec import ModelSpec, as_spec

NO_KEY = "unused"
"""For a server that asks for no key, since its client still does."""
_ANY_CLAUDES_LIMIT = 4096


def default_spec() -> str:
    """`REDRAFT_MODEL`, else the provider whose key is set, else the embedded engine."""
    keyed = (f"{name}:{p.default_model}" for name, p in PROVIDERS.items() if p.default_model and _has_key(p))
    return os.environ.get("REDRAFT_MODEL") or next(keyed, "local")


def parse_spec(given: str | ModelSpec) -> tuple[str, str]:
    """The provider, if it is a listed one, and the model's name. Refuses whatever cannot work, and calls no model."""
    spec = as_spec(given)
    if spec.api_key_env and not os.environ.get(spec.api_key_env):
        raise InputError(f"{spec} needs a key. Set {spec.api_key_env}.")
    prefix, _, name = str(spec).partition(":")
    if prefix not in PROVIDERS:  # LangChain knows more providers, and can tell some from a bare name.
        client = connect("", "", spec)
        _refuse_misspelt(type(client), spec)
        name = model_name(client)
        return listed_as(type(client)) if name == str(spec) else "", name
    provider = PROVIDERS[prefix]
    if not find_spec(provider.module):
        if provider.extra:
            raise missing_extra(provider.extra)
        raise InputError(f"{spec} needs its client. Run: pip install {provider.module.replace('_', '-')}")
    if prefix == "local":
        weights.validate(name)
        if spec.base_url or spec.api_key_env or spec.settings:
            raise InputError(f"{spec} runs in this process, and takes no endpoint, key or client settings.")
        return prefix, name
    if not name:
        raise InputError(f"The model {str(spec)!r} has no name. Use {prefix}:NAME.")
    if not provider.url_argument and (spec.base_url or spec.api_key_env):
        raise InputError(f"{spec} takes no base_url or api_key_env. To call a server, use openai:NAME with them.")
    if spec.settings:
        _refuse_misspelt(getattr(import_module(provider.module), provider.client), spec)
    _refuse_incomplete(prefix, spec)
    return prefix, name


def connect(prefix: str, name: str, spec: ModelSpec) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    provider = PROVIDERS.get(prefix, UNLISTED)
    try:
        arguments = _arguments(prefix, spec)
        model = f"{provider.built_as or prefix}:{name}" if prefix else str(spec)
        client: BaseChatModel = init_chat_model(model, **arguments)
        if not prefix and (inherited := inherited_arguments(type(client))):
            client = init_chat_model(str(spec), **inherited | arguments)
    except Exception as error:  # Each client has its own errors for a missing package or a setting that it rejects.
        if "Unable to infer model provider" in str(error):
            near = get_close_matches(re.split("[:/]", str(spec))[0], PROVIDERS, n=1)
            hint = f"Did you mean {near[0]}:NAME?" if near else f"Use PROVIDER:NAME, as with: {', '.join(PROVIDERS)}."
            raise InputError(f"Unknown provider in the model {str(spec)!r}. {hint}") from None
        if "langchain-google-vertexai" in str(error):  # To install it as advised would break Gemini's client.
            hint = "For Gemini, use google_genai:NAME or google_vertexai:NAME."
            raise InputError(f"{spec} needs langchain-google-vertexai, which conflicts with Redraft. {hint}") from None
        raise InputError(f"{spec} cannot be set up: {refusal_of_settings(error, spec.secrets())}") from None
    return _finished(client, provider)


def _finished(client: BaseChatModel, provider: Provider) -> BaseChatModel:
    """Sets what can be set only once the client has been built."""
    if provider.http_client:
        getattr(client, provider.http_client).headers.update(CLOSE)
    capped = provider.capped_models and re.search(provider.capped_models, model_name(client))
    if capped and not getattr(client, "max_tokens", None):
        longest = (client.profile or {}).get("max_output_tokens", _ANY_CLAUDES_LIMIT)
        return client.model_copy(update={"max_tokens": longest})
    return client


def model_name(client: BaseChatModel) -> str:
    names = (getattr(client, field, None) for field in ("model_name", "model", "model_id", "deployment_name"))
    return next((name for name in names if name and isinstance(name, str)), "")


def compatible_server(prefix: str, spec: ModelSpec) -> str | None:
    """The address of the server that `openai:` stands for, if it is not OpenAI's own."""
    found = spec.base_url or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    return found if found and prefix == "openai" else None


def _arguments(prefix: str, spec: ModelSpec) -> dict[str, Any]:
    provider = PROVIDERS.get(prefix, UNLISTED)
    backend = spec.settings.get("backend", next(iter(provider.backends), ""))
    arguments = deepcopy({**provider.arguments, **provider.backends.get(backend, {})})  # Clients write to their tables.
    if url := compatible_server(prefix, spec):
        arguments |= {"base_url": url, "use_responses_api": False}
    if spec.base_url and provider.url_argument:
        arguments[provider.url_argument] = spec.base_url
    keyless = provider.keys and not _has_key(provider) and not _signs_in_to_vertex(prefix, spec)
    if spec.api_key_env:
        arguments["api_key"] = os.environ[spec.api_key_env]
    elif keyless or (url and spec.base_url):  # Another company's server must not be sent OpenAI's key.
        arguments["api_key"] = NO_KEY
    for key, value in spec.settings.items():
        both_tables = isinstance(value, dict) and isinstance(arguments.get(key), dict)
        arguments[key] = arguments[key] | value if both_tables else value
    return arguments


def _refuse_incomplete(prefix: str, spec: ModelSpec) -> None:
    provider = PROVIDERS[prefix]
    own = spec.api_key_env or spec.base_url or compatible_server(prefix, spec) or "api_key" in spec.settings
    if provider.keys and not (_has_key(provider) or own or _signs_in_to_vertex(prefix, spec)):
        raise InputError(f"{spec} needs a key. Set {provider.keys[0]}, or use the model 'local'.")
    arguments = _arguments(prefix, spec)
    for argument, variable in provider.needs.items():
        if not arguments.get(argument) and not os.environ.get(variable):
            raise InputError(f"{spec} needs its {argument}. Set {variable}, or give it in the model's settings.")


def _refuse_misspelt(client: type[BaseChatModel], spec: ModelSpec) -> None:
    """Clients pass an unknown setting on to the provider, or drop it. So only a near miss is surely a mistake."""
    known = get_pydantic_field_names(client)
    for key in spec.settings.keys() - known:
        if near := get_close_matches(key, known, n=1, cutoff=0.85):
            raise InputError(f"{key} is not a setting of {spec}. Did you mean {near[0]}?")


def _signs_in_to_vertex(prefix: str, spec: ModelSpec) -> bool:
    asked = os.environ.get("GOOGLE_GENAI_USE_VERTEXAI", "").lower() in ("true", "1", "yes")
    return prefix == "google_genai" and (asked or any(map(spec.settings.get, ("vertexai", "project", "credentials"))))


def _has_key(provider: Provider) -> bool:
    return any(os.environ.get(key) for key in provider.keys)
