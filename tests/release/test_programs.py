"""Programs written against the release still run. Never edit these tests, or `data/`, to make a change pass."""

import json
import sys
from types import ModuleType

import pytest

from redraft.testing import verdict
from tests.release.programs import LOOKUP, REPLIES, key_paths, load_example, run_example
from tests.release.scenarios import DATA

REPORT_KEYS = json.loads((DATA / "interface" / "reports.json").read_text())


@pytest.mark.parametrize("page", sorted((DATA / "docs").iterdir()), ids=lambda page: page.name.partition(".")[0])
def test_the_examples_in_the_released_docs_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "page", module := ModuleType("page"))
    exec(compile(page.read_text(encoding="utf-8"), str(page), "exec"), vars(module))


@pytest.mark.parametrize("name", REPLIES)
def test_a_released_example_is_verified_and_its_report_keeps_its_keys(name):
    report = run_example(name, REPLIES[name])
    assert report["status"] == "verified"
    paths = key_paths(json.loads(json.dumps(report)))
    # A list that is empty in this run, such as its findings, has no keys to show.
    filled = {path.rpartition(".")[0] for path in paths}
    assert [path for path in REPORT_KEYS[name] if path not in paths and path.rpartition(".")[0] in filled] == []
    assert report["details"].keys() >= {path.split(".")[1] for path in REPORT_KEYS[name] if path.startswith("details.")}


def test_the_subgraph_example_adds_one_message():
    messages = run_example("subgraph", ["word " * 30, "The sea rises and falls."])
    assert [message.text for message in messages[1:]] == ["The sea rises and falls."]


@pytest.mark.parametrize(("headline", "published"), [("Fold it and go", True), ("word " * 9, False)])
def test_the_guarded_step_example_publishes_only_what_is_verified(headline, published):
    assert run_example("guarded_step", [headline])["published"] is published


def test_the_middleware_example_corrects_the_agent():
    state = run_example("agent_middleware", [LOOKUP, "Yes.", verdict("Only 14."), "No, only 14.", verdict()])
    assert (state["messages"][-1].text, state["reflection"]["status"]) == ("No, only 14.", "verified")


def test_the_memory_example_gets_it_right_first_time_in_the_end():
    report = load_example("memory")["report"]
    assert (report["status"], report["best_iteration"]) == ("verified", 1)


def test_the_sql_example_answers_its_three_questions(capsys):
    queries = {
        "total shipping fee": "SELECT SUM(shipping_fee) FROM orders",
        "went to lyon": "SELECT COUNT(*) FROM orders WHERE city = 'Lyon'",
        "highest price": "SELECT product FROM items ORDER BY price DESC LIMIT 1",
    }

    def write(request):
        return next(query for words, query in queries.items() if any(words in message.text for message in request))

    run_example("sql_demo", [write])
    out = capsys.readouterr().out
    assert out.count("\nVerified:") == 3
    assert queries["total shipping fee"] in out
