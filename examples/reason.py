"""A word problem, one judged step at a time."""

from redraft import create_reason_graph


def main(model=None):
    graph = create_reason_graph(model, max_steps=4, max_iterations=2)
    result = graph.invoke({"task": "Pens cost $3 each. I buy 7 and pay with $50. How much change do I get?"})
    print(result["messages"][-1].text)
    return result["reflection"]


if __name__ == "__main__":
    main()
