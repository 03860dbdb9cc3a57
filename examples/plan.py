"""A picnic on a budget. Code reads the limit from the task, and adds up the steps."""

from redraft import create_plan_graph


def main(model=None):
    graph = create_plan_graph(model, max_iterations=2)
    result = graph.invoke({"task": "Plan a picnic for two in three short steps, for under $30."})
    print(result["messages"][-1].text)
    for row in result["reflection"]["details"]["checklist"]:
        print(f"{row['outcome']:<10} {row['by']:<6} {row['text']} {row['issue']}")
    return result["reflection"]


if __name__ == "__main__":
    main()
