"""A fault from one run becomes a lesson in the next, and then a standing instruction. It needs no key."""

from langgraph.store.memory import InMemoryStore

from redraft import Finding, Journal, create_reflection_graph
from redraft.testing import ScriptedModel


def signed(draft):
    return None if draft.endswith("Ops") else Finding("The notice is unsigned.", "End it with Ops.")


def writer(request):
    """Stands in for a model: it signs only when something in its prompt says to."""
    return "The lift is out today." + " Ops" * any("with Ops" in message.text for message in request)


store = InMemoryStore()
journal = Journal(store)
graph = create_reflection_graph(ScriptedModel([writer]), critic=None, checks=[signed], store=store)


def announce(label, **context):
    report = graph.invoke({"task": "Announce that the lift is out."}, context=context)["reflection"]
    print(f"{label}: {report['status']} at iteration {report['best_iteration']}")
    return report


announce("The first run")
announce("With memory", memory=True)

[lesson] = journal.lessons()
print("Promoted:", journal.promote(lesson["id"], text="End every notice with Ops."))
report = announce("With the standing instruction")

journal.feedback(report["run_id"], correct="Lift 2 is out today. Ops", reason="It does not say which lift.")
print("Cases:", [(case["label"], case["draft"]) for case in journal.cases()])
print("Iterations a request:", round(journal.stats()["laps_per_request"], 2))
