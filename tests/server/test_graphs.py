"""Every served graph does its job. `langgraph dev` turns any blocking call on the way into an error."""

from itertools import pairwise

import pytest

from redraft.testing import verdict
from tests.server.test_studio import GRAPHS, assistant_of

FACT = "The Buyer shall give 30 days' notice of each order."
OK, QUOTED = verdict(), verdict(quotes={1: "30 days' notice"})
# For each graph: its inputs, then the model's replies.
JOBS = {
    "reflect": ({"task": "Name a colour."}, "Loud.", verdict("Not a colour."), "Red.", OK),
    "code": ({"task": "Write two().", "tests": "assert two() == 2"}, "```python\ndef two():\n    return 2\n```", OK),
    "sql": ({"task": "List the items.", "database": "shop"}, "```sql\nSELECT name FROM items\n```", OK),
    "marketing": ({"task": "Sell tea.", "guidelines": "- Be warm.", "banned": ["best"]}, "Best tea.", "Fine tea.", OK),
    "summary": ({"source": f"1. {FACT}"}, "[1] Orders need 30 days' notice.", QUOTED),
    "factcheck": ({"source": FACT, "draft": "Orders need 30 days' notice."}, QUOTED),
    "extract": (
        {"source": FACT, "schema": {"type": "object", "properties": {"days": {"type": "integer"}}}},
        '```json\n{"days": 30}\n```',
        OK,
    ),
    "plan": ({"task": "Plan a dinner for under $50."}, "1. Shop (cost: $40)\n2. Cook (cost: 0; after: 1)", OK),
    "reason": ({"task": "What do 7 pens at $3 cost?"}, "7 * 3 = 21\nAnswer: $21", OK),
    "chat": ({"messages": [{"role": "user", "content": "Greet me in under 5 words."}]}, "Hello.", OK),
}


@pytest.mark.parametrize("graph", GRAPHS)
def test_a_graph_verifies_its_work_along_the_edges_that_are_drawn(client, thread, server, script, graph):
    inputs, *replies = JOBS[graph]
    script(*replies)
    parts = client.runs.stream(thread, graph, input=inputs, context={"memory": True}, stream_mode="updates")
    updates = [update for part in parts if part.event == "updates" for update in part.data.items()]
    report = dict(updates)["finalize"]["reflection"]
    assert (report["graph"], report["status"], report["warnings"]) == (graph, "verified", [])
    assert "Blocking call" not in server.log.read_text()

    drawn = client.assistants.get_graph(assistant_of(client, graph))
    walked = pairwise(["__start__", *(node for node, _ in updates), "__end__"])
    assert set(walked) <= {(edge["source"], edge["target"]) for edge in drawn["edges"]}
