"""A graph of your own: a support reply under a refund policy. docs/own-graph.md walks through it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from redraft import Check, Criterion, Finding, Input, PreparedTask, Recipe, RunRequest, create_graph, guarded
from redraft.checks import length

REFUND_DAYS = {"standard": 30, "plus": 60}
CREDIT_SHARE = 0.2


class Ticket(Input):
    order_id: Annotated[str, Field(description="The order that the customer writes about.")]
    order_total: Annotated[float, Field(gt=0, description="What they paid, in dollars.")]
    days_since_delivery: Annotated[int, Field(ge=0)]
    customer_tier: Literal["standard", "plus"]


def entitlement(ticket: Ticket) -> tuple[str, float]:
    """Code applies the policy, so that no model has to count days."""
    if ticket["days_since_delivery"] <= REFUND_DAYS[ticket["customer_tier"]]:
        return "a full refund", ticket["order_total"]
    return "store credit, and no refund", round(ticket["order_total"] * CREDIT_SHARE, 2)


def names_the_order(ticket: Ticket, draft: str) -> Finding | None:
    """A proof: the number is there, or it is not."""
    return None if ticket["order_id"] in draft else Finding(f"The reply does not name order {ticket['order_id']}.")


def sums_within_policy(ticket: Ticket, draft: str) -> list[Finding]:
    """A suspicion: a larger sum may be an offer, or only the price that the customer paid."""
    _, most = entitlement(ticket)
    return [
        Finding(f"The reply may offer {found[0]}, and the policy allows ${most:.2f}.", quote=found[0], suspicion=True)
        for found in re.finditer(r"\$(\d+(?:,\d{3})*(?:\.\d+)?)", draft)
        if float(found[1].replace(",", "")) > most
    ]


class RefundReply(Recipe[Ticket]):
    brief = "You answer customers for a shop's support team. Reply with the message alone, in under 120 words."
    critic_brief = "A promise that the policy does not allow blocks the reply. A matter of taste does not."
    rubric = (
        "It offers what the customer is entitled to, and nothing more.",
        "It answers every question that the customer asked, without inventing facts.",
        Criterion("It is warm, and does not blame the customer.", required=False),
    )

    def prepare(self, request: RunRequest[Ticket]) -> PreparedTask[Ticket]:
        ticket = request.inputs
        remedy, most = entitlement(ticket)
        days = REFUND_DAYS[ticket["customer_tier"]]
        return PreparedTask(
            f"The task is a customer's message about order {ticket['order_id']}, of ${ticket['order_total']:.2f}. "
            f"It was delivered {ticket['days_since_delivery']} days ago, and their plan has refunds for {days} days. "
            f"They are entitled to {remedy}: ${most:.2f}.",
            instructions="Name the order in your reply.",
        )

    def checks(self, inputs: Ticket) -> Sequence[Check]:
        return [
            Check("order", partial(names_the_order, inputs)),
            Check("sums", partial(sums_within_policy, inputs)),
            length(max_words=120),
        ]

    def scorer(self, inputs: Ticket, gold: str) -> Callable[[str], bool]:
        """For `redraft eval`. A case's gold is the sum that the reply must offer."""
        return lambda output: gold in output

    def defects(self, inputs: Ticket, draft: str) -> Iterator[tuple[str, str]]:
        """For `redraft calibrate`: faults to plant in a good reply."""
        yield "no order", draft.replace(inputs["order_id"], "your order")
        yield "extra promise", f"{draft} We will also send you a replacement for free."


graph = guarded(create_graph(RefundReply(), ceilings={"max_iterations": 5}))
