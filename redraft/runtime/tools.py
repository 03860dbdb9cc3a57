"""Runs a tool for a critic, within the run's budgets."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from langgraph.errors import GraphBubbleUp

from redraft.models.failures import one_line
from redraft.runtime.budget import Stopped
from redraft.runtime.metering import metered
from redraft.runtime.node import NodeContext
from redraft.state.report import ToolCall

RESULT_CHARS = 4000


async def call_tool(tools: Mapping[str, BaseTool], name: str, args: dict[str, Any], node: NodeContext) -> ToolCall:
    """A failure is a result too, so that the critic can try again or rule without it."""
    if reason := node.budget.spent():
        raise Stopped(reason)
    try:
        if name not in tools:
            raise LookupError(f"There is no such tool. Choose among: {', '.join(tools)}.")
        async_only = isinstance(tool := tools[name], StructuredTool) and tool.func is None
        with metered(node.budget):
            result = await node.call(partial(tool.ainvoke if async_only else tool.invoke, args))
        text, failed = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str), False
    except (Stopped, GraphBubbleUp):
        raise
    except Exception as error:
        text, failed = f"It failed with {type(error).__name__}: {one_line(error)}", True
    text = text if len(text) <= RESULT_CHARS else f"{text[:RESULT_CHARS]} [cut]"
    node.emit("critic_tool", name=name, args=args, failed=failed)
    return {"name": name, "args": args, "result": text.encode(errors="replace").decode(), "failed": failed}
