import json

from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage
from pydantic import BaseModel

THREAD = {"configurable": {"thread_id": "1"}}
IMAGE = {"type": "image", "base64": "aW1hZ2U=", "mime_type": "image/png"}


class Refund(BaseModel):
    amount: int


def salted(draft):
    return None if "salt" in draft else "No salt."


def within_policy(draft, value):
    return None if value.amount <= 50 else f"{value.amount} is over the limit of 50."


def calling(name, **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": name}])


def typed(strategy, amount):
    return calling("Refund", amount=amount) if strategy is ToolStrategy else json.dumps({"amount": amount})


def shown(request):
    return "\n".join(message.text for message in request)
