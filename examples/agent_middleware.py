"""One line adds reflection to an agent. Give it a model that can call tools: `python agent_middleware.py SPEC`."""

import sys

from langchain.agents import create_agent

from redraft import ReflectionMiddleware


def stock(item: str) -> str:
    """How many of an item are in the warehouse."""
    return f"{item}: 14 in stock"


def main(model):
    agent = create_agent(model, [stock], middleware=[ReflectionMiddleware(criteria=["It agrees with the tools."])])
    state = agent.invoke({"messages": [("user", "Can we ship 20 kettles today?")]})
    print(f"{state['messages'][-1].text}\n\n{state['reflection']['status']}")
    return state


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__)
