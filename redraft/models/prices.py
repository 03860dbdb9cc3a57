"""What a reply cost, by the user's own price or by the list in genai-prices."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, cast

from langchain_core.messages.ai import UsageMetadata

from redraft.models.spec import Price

Tier = Mapping[str, str]
"""How a call is served, in the price list's words, such as `{"service_tier": "flex"}`. Empty for the standard way."""

_TIER_KEYS = ("service_tier", "speed")
_STANDARD = ("auto", "default", "on_demand", "standard", "standard_only", "unspecified")


@dataclass(frozen=True)
class Tokens:
    """Named as genai-prices names them. The cached tokens are part of `input_tokens`."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    """The part of `cache_write_tokens` that is kept for an hour, at a higher price."""

    @classmethod
    def counted(cls, counts: UsageMetadata) -> "Tokens":
        details = cast(dict[str, int | None], counts.get("input_token_details") or {})

        def total(*endings: str) -> int:  # OpenAI's client puts the service tier before each name.
            return sum(count or 0 for name, count in details.items() if name.endswith(endings))

        read, hour = total("cache_read"), total("ephemeral_1h_input_tokens")
        written = max(total("cache_creation"), total("ephemeral_5m_input_tokens") + hour)
        # Some gateways leave the cached tokens out of the total.
        given = counts["input_tokens"]
        return cls(given + (read + written) * (given < read + written), counts["output_tokens"], read, written, hour)


def tier_in(*places: Mapping[str, Any]) -> Tier:
    """From a reply's metadata or a client's settings. The first to name it wins: a provider may serve another tier."""
    tables = (each for place in places for each in (place, *map(place.get, ("usage", "model_kwargs", "extra_body"))))
    named: dict[str, str] = {}
    for table in (each for each in tables if each and isinstance(each, Mapping)):
        for key in _TIER_KEYS:
            if isinstance(table.get(key), str):
                named.setdefault(key, table[key].lower())
    return {key: value for key, value in named.items() if value not in _STANDARD}


def at_price(tokens: Tokens, price: Price) -> float:
    read = price.input if price.cached_input is None else price.cached_input
    written = price.input if price.cache_write is None else price.cache_write
    uncached = tokens.input_tokens - tokens.cache_read_tokens - tokens.cache_write_tokens
    prompt = uncached * price.input + tokens.cache_read_tokens * read + tokens.cache_write_tokens * written
    return (prompt + tokens.output_tokens * price.output) / 1e6


def as_listed(tokens: Tokens, model: str, tier: Tier, price_list: str | None = None) -> float | None:
    """`None` if the list does not have the model at that tier. The first use reads the list, which takes a moment."""
    import genai_prices

    priced_at = partial(genai_prices.calc_price, genai_prices.Usage(**asdict(tokens)), model, provider_id=price_list)
    try:
        priced = priced_at(price_context=tier)
    except LookupError:
        return None
    if tier and vars(priced.model_price) == vars(priced_at().model_price):  # The list fell back on the standard price.
        return None
    return float(priced.total_price)
