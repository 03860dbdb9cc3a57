"""The loop guards one step of a chain whose state has names of its own."""

from typing import TypedDict

from langgraph.graph import START, StateGraph

from redraft import as_node, create_reflection_graph
from redraft.checks import length


class Listing(TypedDict, total=False):
    product: str
    headline: str
    status: str
    published: bool


def publish(listing: Listing):
    return {"published": listing["status"] == "verified"}


def main(model=None):
    write_headline = as_node(
        create_reflection_graph(model, checks=[length(max_words=8)], critic=None),
        inputs={"task": lambda listing: f"Write a headline of at most 8 words for {listing['product']}."},
        outputs={"headline": "output", "status": "status"},
    )
    chain = StateGraph(Listing).add_sequence([("write_headline", write_headline), publish])
    listing = chain.add_edge(START, "write_headline").compile().invoke({"product": "a folding bicycle"})
    print(listing)
    return listing


if __name__ == "__main__":
    main()
