import uuid

import langsmith
import pytest
from langsmith.schemas import Example

from redraft import create_sql_graph
from redraft.evaluation import evaluators
from redraft.testing import ScriptedModel


@pytest.mark.filterwarnings("ignore:.*is in beta")
def test_the_evaluators_score_a_langsmith_experiment(shop, provider):
    model = ScriptedModel(["SELECT nothing FROM customers", "SELECT COUNT(*) FROM customers"])
    graph = create_sql_graph(model, database=shop, critic=None)
    examples = [
        Example(id=uuid.uuid4(), dataset_id=uuid.uuid4(), inputs={"task": "How many?"}, outputs={"gold": gold})
        for gold in ("SELECT 4", "SELECT 5", "SELECT FROM")
    ]

    def untraced(inputs):
        with langsmith.tracing_context(enabled=False):
            return graph.invoke(inputs)

    # Whatever the client sent would go to the loopback server.
    client = langsmith.Client(api_url=provider.url, api_key="unused", auto_batch_tracing=False, info={})
    results = langsmith.evaluate(
        untraced, data=examples, evaluators=evaluators(graph), upload_results=False, client=client
    )
    fixed, false, unscored = (
        {each.key: each.score for each in row["evaluation_results"]["results"]} for row in results
    )
    assert (fixed["first_correct"], fixed["final_correct"], fixed["laps"]) == (False, True, 2)
    assert (fixed["false_verified"], false["false_verified"]) == (False, True)
    assert set(unscored.values()) == {None}
    assert not provider.requests
