"""The released names, arguments, flags and server paths remain. More may be added."""

import json
import pkgutil
import re

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

import redraft as library
from redraft.testing import ScriptedModel, verdict
from tests.release.programs import load_served, parameters
from tests.release.scenarios import CONTRACT, DATA, SUMMARY, script_by_model

NAMES, COMMANDS, SERVED, INPUTS, CONTEXT = (
    json.loads((DATA / "interface" / f"{section}.json").read_text())
    for section in ("names", "commands", "served", "inputs", "context")
)
MODELS = ["--model", "openai:writer", "--critic", "openai:critic"]


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_takes_the_arguments_that_it_took(name):
    value = pkgutil.resolve_name(name)
    if released := NAMES[name]:
        today = parameters(value)
        assert today["positional"][: len(released["positional"])] == released["positional"]
        assert set(released["keywords"]) <= set(today["keywords"])
        assert set(today["required"]) <= set(released["required"])


def test_the_sql_factory_is_where_the_released_example_imports_it_from():
    from redraft.graphs.sql import create_sql_graph

    assert create_sql_graph is library.create_sql_graph


@pytest.mark.parametrize("name", [name for name in NAMES if ":create_" in name])
def test_a_factory_accepts_a_value_for_every_shared_option(name):
    model = ScriptedModel(["A draft."])
    roles = {"critic": library.Role(model, temperature=0), "reviser": model, "models": {"other": model}}
    judging = {
        "checks": [lambda draft: None],
        "criteria": ["It is short."],
        "target_score": 0.5,
        "verdict": "structured",
    }
    limits = {"max_iterations": 2, "candidates": 2, "time_budget": 60, "token_budget": 9000, "cost_budget": None}
    bounds = {"call_timeout": 30, "max_input_chars": 9000, "ceilings": {"max_iterations": 5}}
    modes = {"strategy": "fresh", "history": "full", "critic_mode": "fresh", "one_pass": False, "ship_first": True}
    storage = {"checkpointer": InMemorySaver(), "store": InMemoryStore(), "remember": library.Memory(user="ops")}
    switches = {"escalate": True, "memory": True, "record": False}
    graph = pkgutil.resolve_name(name)(model, **roles, **judging, **limits, **bounds, **modes, **storage, **switches)
    assert isinstance(graph.checkpointer, InMemorySaver)
    assert graph.store is storage["store"]


def test_a_run_still_judges_three_drafts_by_default():
    writer = ScriptedModel(["One apple.", "Two pears, ripe.", "Three plums in a bowl.", "Four figs."])
    graph = library.create_reflection_graph(writer, critic=None, checks=[lambda draft: draft])
    report = graph.invoke({"task": "Name some fruit."})["reflection"]
    assert (report["status"], len(report["iterations"])) == ("unverified", 3)


@pytest.mark.parametrize("path", SERVED)
def test_a_path_in_the_released_server_configuration_is_a_module_global(path, provider, monkeypatch):
    monkeypatch.setenv("REDRAFT_MODEL", "openai:test")
    monkeypatch.setenv("REDRAFT_API_KEYS", f"ops={'k' * 40}")
    module = load_served(path)
    assert set(SERVED[path]) <= module.keys()
    for name in INPUTS.keys() & SERVED[path]:
        assert set(INPUTS[name]) <= module[name].get_input_jsonschema()["properties"].keys()
        assert set(CONTEXT["keys"]) <= module[name].get_context_jsonschema()["properties"].keys()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_flags(command, redraft):
    shown = redraft(command, "--help")
    assert shown.code == 0
    assert set(COMMANDS[command]) <= set(re.findall(r"--[a-z][a-z-]*", shown.out))


@pytest.mark.parametrize(("draft", "code"), [("Close the door, please.", 0), ("Close the door.", 1)])
def test_the_output_is_on_stdout_and_the_exit_code_says_whether_it_is_verified(draft, code, redraft, provider):
    script_by_model(provider, draft)
    result = redraft("reflect", "A door sign.", "--pattern", "please", "--max-words", 9, "--max-iterations", 1, *MODELS)
    assert (result.code, result.out.strip()) == (code, draft)


def test_bad_input_exits_with_2(redraft):
    result = redraft("summary", "--source", "absent.txt")
    assert (result.code, result.out, "absent.txt" in result.err) == (2, "", True)


def test_a_given_draft_is_judged_and_reported_as_json_and_as_a_page(redraft, provider, tmp_path):
    script_by_model(provider, "")
    (tmp_path / "terms.txt").write_text(CONTRACT)
    (tmp_path / "draft.txt").write_text(SUMMARY)
    result = redraft(
        "summary", "--source", "terms.txt", "--draft", "draft.txt", "--json", "--html", "run.html", *MODELS
    )
    report = json.loads(result.out)
    assert (result.code, report["output"], report["iterations"][0]["origin"]) == (0, SUMMARY, "given")
    assert "Orders need 40 days" in (tmp_path / "run.html").read_text(encoding="utf-8")


def test_a_batch_prints_a_report_for_each_row(redraft, provider, tmp_path):
    provider.script = ["Open.", verdict(), "Shut.", verdict()]
    (tmp_path / "rows.csv").write_text("task\nA sign for the day.\nA sign for the night.\n")
    result = redraft("reflect", "--batch", "rows.csv", "--concurrency", 1, "--json", "--no-record")
    assert (result.code, [json.loads(line)["output"] for line in result.out.splitlines()]) == (0, ["Open.", "Shut."])
