"""The loop as one node of a chat graph."""

from langgraph.graph import START, MessagesState, StateGraph

from redraft import create_reflection_graph
from redraft.checks import length


def main(model=None):
    parent = StateGraph(MessagesState)
    parent.add_node("reflect", create_reflection_graph(model, checks=[length(max_words=20)], critic=None))
    parent.add_edge(START, "reflect")

    messages = parent.compile().invoke({"messages": [("user", "In one short sentence, what is a tide?")]})["messages"]
    print(messages[-1].text)
    return messages


if __name__ == "__main__":
    main()
