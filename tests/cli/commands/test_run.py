"""A user's own graph, with an input of its own, under every command that takes a graph."""

import json
import sys
from pathlib import Path

import pytest

from redraft.testing import verdict

SUPPORT = """
import re
from redraft import Finding, Input, Recipe, create_graph
from redraft.errors import UnavailableError

class Ticket(Input, total=False):
    refund_limit: int

def amount(text):
    return int(re.search(r"\\d+", text)[0])

class Reply(Recipe[Ticket]):
    def checks(self, inputs):
        def policy(draft):
            if "no order" in draft:
                return Finding("There is no such order.", kind="unanswerable")
            if "ledger" in draft:
                raise UnavailableError("The ledger is locked.")
            if amount(draft) > inputs["refund_limit"]:
                return Finding("It is over the limit.", quote=f"${amount(draft)}")
            return Finding("It uses up the limit.", severity="advisory")

        return [policy]

    def compare(self, inputs, draft, opinion):
        return None if amount(draft) == amount(opinion) else f"Another agent offers ${amount(opinion)}."

    def scorer(self, inputs, gold):
        return lambda output: amount(output) == int(gold)

graph = create_graph(Reply(), critic=None, max_iterations=2)
"""


@pytest.fixture(autouse=True)
def support(redraft, monkeypatch):
    Path("support.py").write_text(SUPPORT)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("support", None)


RUN = ["run", "support:graph", "Refund me.", "--input", "refund_limit=20"]


def test_its_input_reaches_its_check_and_a_caveat_is_shown(redraft, provider):
    provider.script = ["Have $50.", "Have $20."]
    run = redraft(*RUN)
    assert (run.code, run.out, "note: It uses up the limit." in run.err) == (0, "Have $20.\n", True)


def test_a_misspelt_input_is_refused_with_the_right_name(redraft, provider):
    run = redraft("run", "support.py:graph", "Refund me.", "--input", "refund_limt=20")
    assert (run.code, "Did you mean refund_limit?" in run.err, provider.requests) == (2, True, [])


def test_a_task_that_cannot_be_done_gives_the_reason_and_no_output(redraft, provider):
    provider.script = ["I find no order.", verdict()]
    run = redraft(*RUN, "--critic", "openai:judge")
    *_, outcome, reason = run.err.splitlines()
    assert (run.code, run.out, outcome.startswith("unanswerable:")) == (1, "", True)
    assert reason.endswith("There is no such order.")


def test_a_second_opinion_in_the_file_is_for_the_graphs_that_can_compare(redraft, provider):
    Path("redraft.toml").write_text('second_opinion = "openai:other"\nmax_iterations = 1')
    provider.script = [lambda _: "Have $5." if len(provider.requests) == 1 else "Have $9."]
    assert "Another agent offers" in redraft(*RUN, "--max-iterations", 1).err
    assert redraft(*RUN, "--second-opinion", "none").code == 0
    assert redraft("reflect", "Go.", "--critic", "none", "--min-words", 1).code == 0
    assert [request["model"] for request in provider.requests].count("other") == 1


def test_eval_gives_each_row_its_own_input_and_takes_second_opinions(redraft, provider):
    provider.script = ["Have $20."]
    Path("cases.csv").write_text("task,refund_limit,gold\nRefund A.,20,20\nRefund B.,10,10\n")
    run = redraft("eval", "support:graph", "cases.csv", "--second-opinion", "openai:other", "--json")
    result = json.loads(run.out)
    assert (result["final_accuracy"]["value"], result["false_verified"]) == (0.5, 0)
    assert "other" in [request["model"] for request in provider.requests]


def test_calibrate_reads_a_right_column_and_takes_a_panel(redraft, provider):
    provider.script = [verdict()]
    rows = [
        {"id": 1, "task": "Refund A.", "refund_limit": 20, "draft": "Have $20.", "right": True, "system": "a"},
        {"id": 2, "task": "Refund B.", "refund_limit": 10, "draft": "Have $20.", "right": False, "system": "a"},
    ]
    Path("drafts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    panel = ["--critic", "openai:one", "--critic", "openai:two", "--quorum", 1]
    result = json.loads(redraft("calibrate", "support:graph", "drafts.jsonl", *panel, "--json").out)
    assert [draft["outcome"] for draft in result["drafts"]] == ["passed", "caught"]
    assert sorted(request["model"] for request in provider.requests) == ["one", "two"]


def test_check_tells_a_fault_from_a_source_that_is_locked(redraft, provider):
    Path("high.md").write_text("Sorry.\nHave $50.")
    Path("later.md").write_text("See the ledger.")
    check = ["check", "support:graph", "--input", "refund_limit=20"]
    high, later = redraft(*check, "high.md"), redraft(*check, "later.md")
    assert (high.code, high.out.startswith("high.md:2: error: It is over the limit.")) == (1, True)
    assert (later.code, "not judged (The ledger is locked.)" in later.out) == (3, True)
    assert "Add --task" in redraft(*check, "high.md", "--second-opinion", "openai:other").err
