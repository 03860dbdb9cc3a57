import runpy
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage

from redraft.testing import ScriptedModel, verdict

LOOKUP = AIMessage("", tool_calls=[{"name": "stock", "args": {"item": "kettle"}, "id": "1"}])
SCRIPTS = {
    "marketing": ["A cure.", "Drift off. Results may vary."],
    "summary": ["[1] Pay $2,000 in 60 days.", "[1] Pay $2,000 in 30 days.\n[2] Leaving takes 60 days' notice."],
    "factcheck": ["It opened in 1923.", "It opened in March 1932."],
    "extract": ['{"city": "Lisbon"}', '{"city": "Lisbon", "arrival": "2027-03-14", "nights": 3}'],
    "plan": ["1. Shop (cost: $45)", "1. Shop (cost: $25)\n2. Pack (cost: 0)\n3. Eat (cost: 0)"],
    "reason": ["7 * 3 = 24", "7 * 3 = 21", verdict(), "50 - 21 = 29\nAnswer: $29"],
    "chat": ["Well, " * 30, "An apple."],
    "dinners": ["1. Tonkotsu\n2. Soba\n3. Tempura", "1. Shojin ryori\n2. Soba\n3. Tempura\nDashi is made from fish."],
    "agent_tools": [LOOKUP, "Yes, " * 40, "Yes: four are in stock."],
}
QUOTES = {
    "summary": {1: "Pay $2,000 in 30 days", 2: "Leaving takes 60 days"},
    "factcheck": {1: "bridge opened in March 1932"},
}


def run(name):
    model = ScriptedModel([*SCRIPTS[name], verdict(quotes=QUOTES.get(name))])
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))["main"](model), model


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_example_mends_a_faulty_draft(name, capsys):
    report, model = run(name)
    assert report["status"] == "verified"
    assert len(model.requests) > len(SCRIPTS[name])
    assert capsys.readouterr().out


def test_a_plain_reviser_sees_the_results_and_runs_no_tool_again():
    report, model = run("agent_tools")
    assert 'stock({"item": "kettle"}) -> 4' in model.requests[2][1].text
    assert report["details"]["tool_use"]["calls"] == [{"call": 'stock({"item": "kettle"})', "verdict": "useful"}]


def test_the_critic_reads_each_result_once():
    _, model = run("agent_tools")
    assert "".join(message.text for message in model.requests[-1]).count("-> 4") == 1
