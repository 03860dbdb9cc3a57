"""A real server that nothing but redraft.toml sets up."""

import json

from redraft.testing import verdict
from tests.provider_server import ProviderServer
from tests.server.servers import checkout, langgraph_dev

FILE = """
model = "writer"
critic = "judge"
[models.writer]
spec = "openai:house"
base_url = "{writer}/v1"
[models.judge]
spec = "anthropic:house"
base_url = "{judge}"
api_key_env = "JUDGE_KEY"
[graphs.ads]
graph = "marketing"
banned = ["cheap"]
"""


def test_a_graph_of_the_file_has_its_roles_on_two_servers_with_two_wire_formats(tmp_path):
    with ProviderServer("Cheap tea.", "Fine tea.") as writer, ProviderServer(verdict()) as judge:
        (checkout(tmp_path) / "redraft.toml").write_text(FILE.format(writer=writer.url, judge=judge.url))
        config = {"dependencies": ["."], "graphs": {"ads": "redraft.server.graphs:ads"}}
        (tmp_path / "langgraph.json").write_text(json.dumps(config))
        environment = {"JUDGE_KEY": "dummy-judge-key", "REDRAFT_HOME": str(tmp_path / "home")}
        with langgraph_dev("langgraph.json", tmp_path, environment) as server:
            report = server.ready().client().runs.wait(None, "ads", input={"task": "Sell tea."})["reflection"]
    assert (report["status"], report["output"], report["graph"]) == ("verified", "Fine tea.", "ads")
    assert [request["messages"][0]["role"] for request in writer.requests] == ["system", "system"]
    assert ["system" in request for request in judge.requests] == [True]
