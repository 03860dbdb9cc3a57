import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from redraft.testing import verdict
from tests.provider_server import Answer

OUTAGE = Answer("Bad key.", status=401)


@pytest.fixture(autouse=True)
def files(redraft):
    Path("good.md").write_text("Fine tea.\n")
    Path("bad.md").write_bytes(b"\r\n# Tea\r\n\r\nIt is a\r\nmiracle cure, and cheap.\r\n")


def test_a_finding_gives_the_file_and_the_line_and_nothing_is_rewritten(redraft, provider):
    fault = verdict({1: "A claim."}, quotes={1: "a miracle cure"})
    provider.script = [lambda request: fault if "miracle" in str(request) else verdict()]
    run = redraft("check", "reflect", "good.md", "bad.md", "--criteria", "No claims.")
    assert (run.code, len(provider.requests)) == (1, 2)
    assert run.out.startswith("good.md: verified\nbad.md:4: error: A claim.")
    assert run.out.endswith("bad.md: not verified\n")


def test_objective_checks_need_no_model_and_no_key(redraft, provider, monkeypatch):
    monkeypatch.setenv("REDRAFT_MODEL", "anthropic:absent")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    Path("redraft.toml").write_text('critic = "none"\nmax_iterations = 5\n[graphs.marketing]\nbanned = "cheap"')
    assert redraft("check", "marketing", "good.md").code == 0
    run = redraft("check", "marketing", "bad.md", "--json")
    report = json.loads(run.out)
    assert (run.code, report["file"], report["findings"][0]["line"], provider.requests) == (1, "bad.md", 5, [])


@pytest.mark.parametrize(
    ("graph", "draft"),
    [
        (["summary", "--source", "good.md"], "Fine tea. [1]"),
        (["factcheck", "--source", "good.md"], "Fine tea."),
        (["reason"], "Step 1: 2 + 2 = 5\nStep 2: Answer: 5"),
        (["plan"], "1. Brew (cost: 1)"),
        (["code"], "def f():\n    return 1"),
        (["chat"], "Hello."),
    ],
)
def test_no_graph_calls_a_producer_for_a_draft_that_fails(redraft, provider, graph, draft):
    provider.script = [verdict("Wrong.")]
    Path("draft.txt").write_text(draft)
    run = redraft("check", *graph, "draft.txt", "--critic", "openai:judge", "--json")
    assert (run.code, json.loads(run.out)["output"]) == (1, draft)
    assert {request["model"] for request in provider.requests} <= {"judge"}


def test_an_outage_is_not_bad_content_and_hides_none(redraft, provider):
    provider.script = [OUTAGE]
    run = redraft("check", "marketing", "good.md", "--banned", "cheap")
    assert (run.code, "error:" in run.out, "good.md: not judged" in run.out) == (3, False, True)
    assert redraft("check", "marketing", "good.md", "bad.md", "--banned", "cheap", "--concurrency", 1).code == 1


def test_junit_has_a_failure_for_a_fault_and_an_error_for_an_outage(redraft, provider):
    provider.script = [verdict(), verdict("<b>\x1b\uffff&"), OUTAGE]
    Path("late.md").write_text("Late.")
    redraft("check", "reflect", "good.md", "bad.md", "late.md", "--junit", "out.xml", "--concurrency", 1)
    [suite] = ElementTree.parse("out.xml").getroot()
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    cases = [(case.get("name"), case[0].tag) for case in suite]
    assert cases == [("good.md", "system-out"), ("bad.md", "failure"), ("late.md", "error")]
    assert "<b>" in suite[1][0].get("message")


@pytest.mark.parametrize(
    "arguments",
    [
        ["reflect"],
        ["reflekt", "good.md"],
        ["reflect", "good.md", "absent.md"],
        ["reflect", "--junit", "bad.md", "good.md"],
    ],
)
def test_bad_input_exits_2_before_any_call(redraft, provider, arguments):
    run = redraft("check", *arguments)
    assert (run.code, run.err.count("\n"), provider.requests) == (2, 1, [])


def test_the_pre_commit_hook_is_a_command_that_works(redraft, provider):
    provider.script = [verdict()]
    [hook] = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    assert redraft(*hook["entry"].split()[1:], *hook["args"], "good.md", "bad.md").code == 0
