import asyncio
import json

import pytest

from redraft import create_reflection_graph
from redraft.testing import ScriptedModel


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request):
    """Runs the plain loop on scripted drafts and verdicts, once each way, and returns the report."""

    def run(drafts, critic=None, inputs=None, **options):
        producer = ScriptedModel(drafts) if isinstance(drafts, list) else drafts
        critic = ScriptedModel(critic) if isinstance(critic, list) else critic
        graph = create_reflection_graph(producer, critic=critic, **options)
        given = {"task": "Write it.", **(inputs or {})}
        result = graph.invoke(given) if request.param == "invoke" else asyncio.run(graph.ainvoke(given))
        json.dumps(result["reflection"])
        return result["reflection"]

    return run
