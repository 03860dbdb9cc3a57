"""An agent whose tool calls are reviewed. A plain model revises its answer, so no tool runs twice.

The model must be one that can call tools.
"""

import os
import sys

from langchain.agents import create_agent
from langchain_core.tools import tool

from redraft import create_reflection_graph
from redraft.checks import length, tool_use

STOCK = {"kettle": 4, "teapot": 0}


@tool
def stock(item: str) -> str:
    """How many of an item, named in the singular, are in stock."""
    return str(STOCK[item]) if item in STOCK else f"Error: no such item. We sell: {', '.join(STOCK)}."


def main(model=None):
    model = model or os.environ.get("REDRAFT_MODEL", "local")
    if isinstance(model, str) and model.startswith("local"):
        sys.exit("The embedded model cannot drive an agent. Set REDRAFT_MODEL to one that can call tools.")
    graph = create_reflection_graph(
        create_agent(model, [stock]),
        critic=model,
        reviser=model,
        checks=[tool_use(required=["stock"]), length(max_words=30)],
        criteria=["The answer agrees with the tools' results."],
    )
    result = graph.invoke({"task": "Can I order two kettles?"})
    print(result["messages"][-1].text)
    print(result["reflection"]["details"].get("tool_use"))
    return result["reflection"]


if __name__ == "__main__":
    main()
