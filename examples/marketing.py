"""An advert that keeps two written rules, avoids a banned word and carries its disclaimer."""

from redraft import create_marketing_graph

GUIDELINES = """\
1. Make no medical claims.
2. Use no exclamation marks.
"""


def main(model=None):
    graph = create_marketing_graph(
        model, guidelines=GUIDELINES, banned=["cure"], required=["Results may vary."], max_words=40, max_iterations=2
    )
    result = graph.invoke({"task": "Write a two-sentence advert for Drift, a chamomile bedtime tea."})
    print(result["messages"][-1].text)
    for row in result["reflection"]["details"]["audit"]:
        print(f"{row['outcome']:<10} {row['id']}: {row['text']} {row['quote']}")
    return result["reflection"]


if __name__ == "__main__":
    main()
