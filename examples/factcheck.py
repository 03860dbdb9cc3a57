"""An answer from a source, with a ruling and a quote for each claim."""

from redraft import create_factcheck_graph

SOURCE = "The harbour bridge opened in March 1932. It is made of steel and carries trains, cars and bicycles."


def main(model=None):
    graph = create_factcheck_graph(model, source=SOURCE, max_iterations=2)
    result = graph.invoke({"task": "In one sentence: when did the bridge open?"})
    print(result["messages"][-1].text)
    for claim in result["reflection"]["details"]["claims"]:
        print(f"{claim['verdict']}: {claim['claim']} ({claim['quote'] or claim['reasoning']})")
    return result["reflection"]


if __name__ == "__main__":
    main()
