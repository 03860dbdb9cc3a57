"""Tool calls on the embedded engine, which has none for these models.

llama.cpp takes the format of a tool call from the model's chat template. SmolLM2's has none, and Granite's does not
show one, so the engine ignores `tool_choice` and answers in text. Here a grammar holds the reply to one call instead.
"""

import json
import uuid

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.messages.tool import tool_call
from langchain_openai import ChatOpenAI


class ChatWithToolCalls(ChatOpenAI):
    def _generate(self, messages, stop=None, run_manager=None, tools=(), tool_choice=None, **options):
        if not tools:
            return super()._generate(messages, stop, run_manager, **options)
        functions = [tool["function"] for tool in tools]
        offer = f'Reply with one call, as {{"name": ..., "arguments": ...}}, to one of:\n{json.dumps(functions)}'
        turns = [SystemMessage(f"{messages[0].text}\n\n{offer}"), *map(_as_text, messages[1:])]
        schema = {"anyOf": [*map(_call_schema, functions)]}
        result = super()._generate(turns, stop, run_manager, extra_body={"json_schema": schema}, **options)
        message = result.generations[0].message
        call = json.loads(message.text)
        message.content = ""
        message.tool_calls = [tool_call(name=call["name"], args=call["arguments"], id=str(uuid.uuid4()))]
        return result


def _call_schema(function):
    properties = {"name": {"const": function["name"]}, "arguments": function["parameters"]}
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def _as_text(message):
    if message.type == "tool":
        return HumanMessage(f"The result of {message.name}:\n{message.text}")
    if calls := getattr(message, "tool_calls", None):
        return AIMessage(json.dumps({"name": calls[0]["name"], "arguments": calls[0]["args"]}))
    return message
