import json

import pytest
from typer.testing import CliRunner

from redraft import InputError
from redraft.cli.app import app
from redraft.testing import verdict
from tests.server.servers import KEYS


def redraft(server, *arguments, key=""):
    result = CliRunner().invoke(
        app, [*arguments, "--url", server.url], env={"REDRAFT_API_KEY": key}, catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


@pytest.mark.parametrize("which", ["server", "deployed"])
def test_the_commands_tend_a_served_graphs_memory(request, script, which):
    server, key = request.getfixturevalue(which), KEYS["ann"]
    redraft(server, "forget", "--all", key=key)
    script("Drill today.", verdict("It is unsigned."), "Drill today. Ops", verdict())
    with server.client() as client:
        run_id = client.runs.wait(None, "reflect", input={"task": "Announce the drill."})["reflection"]["run_id"]

        redraft(server, "feedback", run_id[:8], "--reason", "It gives no time.", key=key)
        stats = redraft(server, "stats", "--json", key=key)
        assert (stats["runs"], stats["laps_per_request"], stats["missed"]) == (1, 2, 1)
        [lesson] = [g for g in redraft(server, "lessons", "--json", key=key) if "unsigned" in g["instruction"]]
        redraft(server, "lessons", "--promote", lesson["id"], "--text", "Sign every notice.", key=key)

        requests = script("Lunch at noon. Ops", verdict())
        client.runs.wait(None, "reflect", input={"task": "Announce lunch."}, context={"memory": True})
    assert "Sign every notice." in str(requests[0])
    assert "It gives no time." in str(requests[0])
    assert redraft(server, "forget", "--all", key=key) == "Forgot 2 runs.\n"


def test_memory_belongs_to_the_keys_owner(deployed, script):
    script("Drill today.", verdict("Zanzibar is misspelt."), "Drill today. Ops", verdict())
    with deployed.client("anna") as anna, deployed.client("ann") as ann:
        run_id = anna.runs.wait(None, "reflect", input={"task": "Announce it."})["reflection"]["run_id"]
        requests = script("Lunch. Ops", verdict())
        ann.runs.wait(None, "reflect", input={"task": "Announce it."}, context={"memory": True})
    assert "Zanzibar" not in str(requests) + redraft(deployed, "lessons", key=KEYS["ann"])
    assert "Zanzibar" in redraft(deployed, "show", run_id, key=KEYS["anna"])
    with pytest.raises(InputError, match="No run has the id"):
        redraft(deployed, "feedback", run_id, key=KEYS["ann"])
    with pytest.raises(InputError, match="Set REDRAFT_API_KEY"):
        redraft(deployed, "stats")
    redraft(deployed, "forget", run_id, key=KEYS["anna"])
