"""A call is priced at the service tier that served it, or not at all."""

import pytest
from langchain_openai import ChatOpenAI

from redraft import InputError, ModelSpec, Price, create_reflection_graph
from tests.provider_server import Answer

GPT, CLAUDE = "gpt-5.4", "anthropic:claude-opus-4-8"


def run(provider, model, answer="one", **settings):
    provider.script = [answer]
    graph = create_reflection_graph(model, critic=None, checks=[lambda draft: None], **settings)
    return graph.invoke({"task": "Say hi."})["reflection"]


def cost(provider, model, answer="one"):
    return run(provider, model, answer)["usage"]["cost"]


def served_at(tier):
    return Answer("one", more={"service_tier": tier})


@pytest.mark.parametrize("settings", [{}, {"use_responses_api": True}, {"streaming": True, "stream_usage": True}])
def test_the_tier_that_served_the_call_sets_its_price(provider, settings):
    model = ModelSpec(f"openai:{GPT}", settings={"service_tier": "priority", **settings})
    flex, standard, priority = (cost(provider, model, served_at(tier)) for tier in ("flex", "default", "priority"))
    assert flex < standard == cost(provider, f"openai:{GPT}") < priority


def test_the_tier_that_was_asked_for_counts_where_the_reply_names_none(provider):
    standard = cost(provider, ChatOpenAI(model=GPT))
    assert cost(provider, ChatOpenAI(model=GPT, service_tier="flex")) < standard
    assert cost(provider, ChatOpenAI(model=GPT).bind(service_tier="priority")) > standard


def test_claudes_fast_mode_is_priced_as_fast(provider):
    usual, fast = (Answer("one", usage={"service_tier": "standard", "speed": speed}) for speed in ("standard", "fast"))
    assert cost(provider, CLAUDE, fast) > cost(provider, CLAUDE, usual) == cost(provider, CLAUDE)


def test_a_tier_that_the_list_lacks_has_no_cost_unless_the_user_gives_a_price(provider):
    assert cost(provider, f"openai:{GPT}", served_at("scale")) is None
    assert cost(provider, ModelSpec(f"openai:{GPT}", price=Price(1, 1)), served_at("scale")) == pytest.approx(120e-6)


def test_a_cost_budget_is_refused_for_a_tier_that_the_list_lacks(provider):
    model = ModelSpec("bedrock_converse:us.anthropic.claude-sonnet-4-6", settings={"service_tier": "priority"})
    with pytest.raises(InputError, match="No price is known"):
        run(provider, model, cost_budget=1)
    assert provider.requests == []
