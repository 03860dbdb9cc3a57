"""A support agent whose typed answer is held to the refund policy. Serve it with `langgraph dev`.

`SUPPORT_MODEL` and `SUPPORT_CRITIC` name the two models, such as `openai:gpt-5`.
"""

import json
import os
from typing import Any, Literal

from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from pydantic import BaseModel, Field

from redraft import ReflectionMiddleware
from redraft.checks import tool_use

ORDERS = {
    "A-1042": {"item": "kettle", "total": 80, "days_since_delivery": 45},
    "A-2077": {"item": "toaster", "total": 60, "days_since_delivery": 6},
}
REFUND_DAYS, CREDIT_SHARE = 30, 0.2


def find_order(order_id: str) -> str:
    """Gives an order's item, its total in dollars and the days since it was delivered."""
    return json.dumps(ORDERS.get(order_id, "There is no such order."))


def refund_policy() -> str:
    """Gives the rules for refunds and store credit."""
    return f"A full refund within {REFUND_DAYS} days of delivery. After that, store credit of {CREDIT_SHARE:.0%}."


class Resolution(BaseModel):
    """The answer to a customer."""

    order_id: str
    remedy: Literal["refund", "credit", "none"]
    amount: float = Field(description="In dollars.")
    reply: str = Field(description="What the customer reads.")


def within_policy(draft: str, value: Resolution) -> str | None:
    if not (order := ORDERS.get(value.order_id)):
        return None if value.remedy == "none" and not value.amount else f"There is no order {value.order_id}."
    due: tuple[str, Any] = ("refund", order["total"])
    if order["days_since_delivery"] > REFUND_DAYS:
        due = ("credit", round(order["total"] * CREDIT_SHARE, 2))
    if (value.remedy, value.amount) not in (due, ("none", 0)):
        return f"The policy does not allow a {value.remedy} of ${value.amount:.2f} for this order."
    return None


agent = create_agent(
    os.environ["SUPPORT_MODEL"],
    tools=[find_order, refund_policy],
    system_prompt="You answer the customers of a kitchen shop. Be brief and kind, and promise nothing that is not due.",
    response_format=ToolStrategy(Resolution),
    middleware=[
        ReflectionMiddleware(
            reenter=True,
            critic=os.environ["SUPPORT_CRITIC"],
            checks=[tool_use(required=["find_order", "refund_policy"]), within_policy],
            criteria=["The reply offers the same remedy and amount as the other fields, and nothing more."],
            on_unverified=lambda report: "A colleague will look at your request and write to you.",
            call_timeout=600,
        )
    ],
)
