"""The guide's graph, used as its author would: from a folder outside the package."""

import ast
import json
import runpy
import shutil
import subprocess
import sys

import httpx
import pytest

import redraft as package
from redraft import InputError, create_graph
from redraft.testing import ScriptedModel, verdict
from tests.server.servers import ROOT, langgraph_dev

EXAMPLE = ROOT / "examples" / "refund_reply"
TICKET = {
    "task": "The kettle leaks. Can I have my money back?",
    "order_id": "A-1042",
    "order_total": 80,
    "days_since_delivery": 45,
    "customer_tier": "plus",
}
REFUND = "We are sorry. We will refund order A-1042: $80."
CREDIT = "We are sorry. Order A-1042 is past its refund window, so we have added $16 of credit."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.delitem(sys.modules, "refunds", raising=False)
    return tmp_path


@pytest.fixture
def recipe(provider):
    return runpy.run_path(str(EXAMPLE / "refunds.py"))["RefundReply"]()


def test_it_uses_public_names_alone():
    imports = [node for node in ast.parse((EXAMPLE / "refunds.py").read_text()).body if type(node) is ast.ImportFrom]
    used = {(node.module, each.name) for node in imports for each in node.names if node.module.startswith("redraft")}
    public = {(module.__name__, name) for module in (package, package.checks) for name in module.__all__}
    assert used and used <= public


@pytest.mark.parametrize(("tier", "status"), [("plus", "verified"), ("standard", "unverified")])
def test_its_own_inputs_reach_its_checks(recipe, tier, status):
    graph = create_graph(recipe, ScriptedModel([REFUND]), critic=None, max_iterations=1, name="refunds")
    report = graph.invoke({**TICKET, "customer_tier": tier})["reflection"]
    assert (report["status"], report["graph"], report["recipe"], graph.name) == (
        status,
        "refunds",
        "refund_reply",
        "refunds",
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [({"customer_teir": "plus"}, "Did you mean customer_tier"), ({"customer_tier": "gold"}, "'standard' or 'plus'")],
)
def test_a_wrong_input_is_refused_before_any_call(recipe, change, message):
    model = ScriptedModel([REFUND])
    with pytest.raises(InputError, match=message):
        create_graph(recipe, model).invoke({k: v for k, v in TICKET.items() if k != "customer_tier"} | change)
    assert not model.requests


def test_strict_mypy_passes_it_and_flags_misspelt_keys(folder):
    lines = [
        "from redraft import create_sql_graph",
        "from refunds import graph",
        f"print(graph.invoke({TICKET})['reflection']['status'])",
        f"graph.invoke({str(TICKET).replace('customer_tier', 'customer_teir')})",
        f"graph.invoke({TICKET})['reflection']['outptu']",
        "create_sql_graph().invoke({'task': 'How many?'})['reflection']['details']['rwos']",
    ]
    (folder / "use.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", folder / "refunds.py", folder / "use.py"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    flagged = {line.partition(": error")[0].rpartition("/")[2] for line in printed.splitlines() if ": error" in line}
    assert flagged == {"use.py:4", "use.py:5", "use.py:6"}, printed


def test_the_command_line_runs_evaluates_and_calibrates_it(folder, redraft, provider):
    provider.script = [REFUND]
    inputs = [f"--input={name}={value}" for name, value in TICKET.items() if name != "task"]
    ran = redraft("run", "refunds:graph", TICKET["task"], *inputs, "--critic", "none")
    assert (ran.code, ran.out.strip()) == (0, REFUND)

    scores = json.loads(redraft("eval", "refunds:graph", "cases.jsonl", "--critic", "none", "--json").out)
    assert (scores["final_accuracy"]["count"], scores["final_accuracy"]["of"]) == (1, 2)

    rates = json.loads(redraft("calibrate", "refunds:graph", "drafts.jsonl", "--critic", "none", "--json").out)
    caught = {kind: own["catch_rate"]["count"] for kind, own in rates["by_kind"].items()}
    assert caught == {"given": 1, "no order": 1, "extra promise": 0}


def test_it_is_served_with_its_own_form_and_as_an_mcp_tool(folder, provider):
    provider.script = [REFUND, verdict({1: "Not due.", 4: "It is an offer."}), CREDIT, verdict()]
    settings = {"OPENAI_BASE_URL": f"{provider.url}/v1", "REDRAFT_MODEL": "openai:test"}
    with langgraph_dev("langgraph.json", folder, settings) as server, server.ready().client() as client:
        [assistant] = client.assistants.search()
        form = client.assistants.get_schemas(assistant["assistant_id"])["input_schema"]["properties"]
        assert form["customer_tier"]["enum"] == ["standard", "plus"]

        def mcp(method, **params):
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            headers = {"Accept": "application/json, text/event-stream"}
            return httpx.post(f"{server.url}/mcp", json=body, headers=headers, trust_env=False, timeout=60).json()

        assert [tool["name"] for tool in mcp("tools/list")["result"]["tools"]] == ["refund_reply"]
        called = mcp("tools/call", name="refund_reply", arguments={**TICKET, "customer_tier": "standard"})
        assert CREDIT in (text := called["result"]["content"][0]["text"]) and "'status': 'verified'" in text
