import shutil

from redraft.testing import verdict
from tests.provider_server import Answer
from tests.server.servers import ROOT, langgraph_dev

ASK = {"messages": [{"role": "user", "content": "The kettle of order A-1042 leaks. I want my money back."}]}
REFUND = {"order_id": "A-1042", "remedy": "refund", "amount": 80, "reply": "We will refund $80."}
CREDIT = {"order_id": "A-1042", "remedy": "credit", "amount": 16, "reply": "We have added $16 of credit."}


def test_the_served_agent_is_sent_back_to_read_the_policy(tmp_path, provider):
    shutil.copytree(ROOT / "examples" / "support_agent", tmp_path, dirs_exist_ok=True)
    calls = [
        ("find_order", {"order_id": "A-1042"}),
        ("Resolution", REFUND),
        ("refund_policy", {}),
        ("Resolution", CREDIT),
    ]
    provider.script = [*(Answer(call=call) for call in calls), verdict()]
    settings = {
        "OPENAI_BASE_URL": f"{provider.url}/v1",
        "OPENAI_API_KEY": "test",
        "SUPPORT_MODEL": "openai:agent",
        "SUPPORT_CRITIC": "openai:judge",
    }
    with langgraph_dev("langgraph.json", tmp_path, settings) as server, server.ready().client() as client:
        thread = client.threads.create()["thread_id"]
        state = client.runs.wait(thread, "support", input=ASK)
    report = state["reflection"]
    assert (state["structured_response"], report["status"], len(report["iterations"])) == (CREDIT, "verified", 2)
    asked = [call["name"] for message in state["messages"] for call in message.get("tool_calls", [])]
    assert asked == ["find_order", "refund_policy", "Resolution"]
