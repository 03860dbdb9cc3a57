"""What differs between providers, as data. One that is not listed still works, with its client's own defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Provider:
    module: str = ""
    client: str = ""
    """The name of the client's class."""
    built_as: str = ""
    """The provider to ask `init_chat_model` for, if it is another."""
    extra: str = ""
    """Redraft's extra that installs it, if there is one."""
    keys: tuple[str, ...] = ()
    """The variables that may hold the key. Empty where the client has other ways to sign in."""
    needs: Mapping[str, str] = field(default_factory=dict)
    """Each argument that the client cannot do without, and the variable that may stand in for it."""
    default_model: str = ""
    price_list: str | None = None
    """Its name in genai-prices."""
    free: bool = False

    arguments: Mapping[str, Any] = field(default_factory=dict)
    """For the constructor. The loop retries, inside the time budget, so these turn the client's retries off."""
    backends: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """More of them, for each value of the setting `backend`. The first is the client's default."""
    capped_models: str = ""
    """A pattern for the names of the models whose replies the client cuts short, unless it is given `max_tokens`."""
    http_client: str = ""
    """The attribute that holds its async httpx client, if no argument can give that our headers."""
    url_argument: str | None = "base_url"
    """`None`: the client takes neither an endpoint nor a key in the usual way."""
    timeout: float = 180
    least_timeout: float | None = None
    """The shortest `timeout` that a single call may be given. `None`: a call takes no such argument."""

    json_schema: Literal["always", "if_profiled", "never"] = "never"
    """When to ask for native structured output, in place of the client's default method."""
    strict: bool = False
    cache_mark: Literal["cache_control", "cachePoint"] | None = None
    cached_models: str = ""
    """A pattern for the names of the models that accept the mark."""
    gives_ending: bool = True
    """Whether every whole reply says why it ended."""


# A kept connection belongs to the event loop that opened it, and fails the first call from the next loop.
CLOSE = {"Connection": "close"}
_HTTPX = {"max_retries": 0, "default_headers": CLOSE}
_BOTO = {"max_retries": 0, "timeout": 3600}  # By default it hangs up after 60 s.
_GEMINI = Provider(
    module="langchain_google_genai",
    client="ChatGoogleGenerativeAI",
    price_list="google",
    # This client counts attempts, and sends a temperature of 0.7 unless it is told not to.
    arguments={"max_retries": 1, "temperature": None, "additional_headers": CLOSE},
    least_timeout=10,
    json_schema="always",
)

PROVIDERS = {
    "openai": Provider(
        module="langchain_openai",
        client="ChatOpenAI",
        keys=("OPENAI_API_KEY",),
        default_model="gpt-6.1-terra",
        price_list="openai",
        arguments=_HTTPX,
        least_timeout=0,
        json_schema="always",
        strict=True,
    ),
    "google_genai": replace(_GEMINI, keys=("GOOGLE_API_KEY", "GEMINI_API_KEY"), default_model="gemini-flash-latest"),
    "anthropic": Provider(
        module="langchain_anthropic",
        client="ChatAnthropic",
        extra="anthropic",
        keys=("ANTHROPIC_API_KEY",),
        default_model="claude-sonnet-5-6",
        price_list="anthropic",
        arguments=_HTTPX,
        least_timeout=0,
        json_schema="always",
        cache_mark="cache_control",
    ),
    "azure_openai": Provider(
        module="langchain_openai",
        client="AzureChatOpenAI",
        needs={"azure_endpoint": "AZURE_OPENAI_ENDPOINT", "api_version": "OPENAI_API_VERSION"},
        price_list="azure",
        arguments=_HTTPX,
        url_argument="azure_endpoint",
        least_timeout=0,
        json_schema="always",
        strict=True,
    ),
    "bedrock_converse": Provider(
        module="langchain_aws",
        client="ChatBedrockConverse",
        extra="aws",
        price_list="aws",
        arguments=_BOTO,
        json_schema="if_profiled",
        cache_mark="cachePoint",
        cached_models=r"claude-(?!3|v2|instant)",
    ),
    "bedrock": Provider(
        module="langchain_aws",
        client="ChatBedrock",
        extra="aws",
        price_list="aws",
        arguments=_BOTO,
        capped_models="claude",
        url_argument="endpoint_url",
        gives_ending=False,
    ),
    # Its own client is deprecated in favour of Gemini's, and the two need different versions of Google's SDK.
    "google_vertexai": replace(_GEMINI, built_as="google_genai", arguments={**_GEMINI.arguments, "vertexai": True}),
    "openrouter": Provider(
        module="langchain_openrouter",
        client="ChatOpenRouter",
        keys=("OPENROUTER_API_KEY",),
        price_list="openrouter",
        # No `max_retries` stops its SDK from retrying for minutes. By default it hangs up after 5 s.
        arguments={"model_kwargs": {"retries": None}, "timeout": 3_600_000, "default_headers": CLOSE},
    ),
    "deepseek": Provider(
        module="langchain_deepseek",
        client="ChatDeepSeek",
        keys=("DEEPSEEK_API_KEY",),
        price_list="deepseek",
        arguments=_HTTPX,
        least_timeout=0,
    ),
    "groq": Provider(
        module="langchain_groq",
        client="ChatGroq",
        keys=("GROQ_API_KEY",),
        price_list="groq",
        arguments=_HTTPX,
        least_timeout=0,
    ),
    "mistralai": Provider(
        module="langchain_mistralai",
        client="ChatMistralAI",
        keys=("MISTRAL_API_KEY",),
        price_list="mistral",
        arguments={"max_retries": 1, "timeout": 3600},  # It counts attempts.
        http_client="async_client",
    ),
    "xai": Provider(
        module="langchain_xai",
        client="ChatXAI",
        keys=("XAI_API_KEY",),
        price_list="x-ai",
        arguments=_HTTPX,
        least_timeout=0,
    ),
    "huggingface": Provider(
        module="langchain_huggingface",
        client="ChatHuggingFace",
        # Both cut a reply short by default, and a pipeline begins it with the whole prompt.
        backends={
            "pipeline": {"pipeline_kwargs": {"max_new_tokens": 2048, "return_full_text": False}},
            "endpoint": {"max_new_tokens": 2048, "timeout": 3600},
        },
        url_argument=None,
        timeout=900,
        gives_ending=False,
    ),
    "ollama": Provider(
        module="langchain_ollama",
        client="ChatOllama",
        extra="ollama",
        free=True,
        arguments={"client_kwargs": {"timeout": 3600, "headers": CLOSE}},
        timeout=900,
        json_schema="always",
    ),
    "local": Provider(
        module="xllamacpp", extra="local", free=True, timeout=1800, least_timeout=0, json_schema="always"
    ),
}
UNLISTED = Provider(gives_ending=False)


def listed_as(client: type) -> str:
    """The provider of a client's class, or of the nearest class that it derives from. Empty if there is none."""
    prefixes = {provider.client: prefix for prefix, provider in PROVIDERS.items() if not provider.built_as}
    return next((prefixes[kind.__name__] for kind in client.__mro__ if kind.__name__ in prefixes), "")


def inherited_arguments(client: type) -> dict[str, Any]:
    """For a provider that is not listed. Many build on OpenAI's or Anthropic's client, and so retry as those do."""
    bases = {kind.__name__ for kind in client.__mro__}
    return {"max_retries": 0} if bases & {"BaseChatOpenAI", "ChatAnthropic"} else {}
