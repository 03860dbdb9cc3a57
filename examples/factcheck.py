"""Answer from a source, with a ruling and a quote for each claim: python examples/factcheck.py"""

from redraft import create_factcheck_graph

SOURCE = "The harbour bridge opened in March 1932. It is made of steel and carries trains, cars and bicycles."

graph = create_factcheck_graph(source=SOURCE)
report = graph.invoke({"task": "In one sentence: when did the bridge open?"})["reflection"]

print(report["output"], report["status"], sep="\n\n")
for claim in report["details"]["claims"]:
    print(f"{claim['verdict']}: {claim['claim']} ({claim['quote'] or claim['reasoning']})")
