import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from redraft import InputError
from redraft.cli.app import app
from redraft.testing import verdict
from tests.provider_server import Answer

COMMAND = "eval reflect rows.csv --model openai:gpt-4o-mini --critic none --forbid X --scorer exact --concurrency 1"


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch, provider):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("Task;Gold\nSay a.;a\nSay b.;b\n")
    provider.script = ["X", "a", "c"]


def redraft(options="", command=COMMAND):
    return CliRunner().invoke(app, f"{command} {options}", catch_exceptions=False)


def test_it_prints_figures_and_conclusions_shows_progress_and_writes_a_page():
    result = redraft("--compare single,revise --html out.html")
    assert result.exit_code == 0
    assert "within noise" in result.stdout
    assert "The loop against single: +50.0 points" in result.stdout
    assert "[1/2] row 1: wrong → right, verified" in result.stderr
    assert "Accuracy against tokens" in Path("out.html").read_text()


def test_a_second_run_asks_nothing_and_reports_the_same_cost(provider):
    first, again = (json.loads(redraft("--json").stdout) for _ in range(2))
    counts = ("cases", "first_correct", "final_correct", "verified", "false_verified")
    assert [again[name] for name in counts] == [2, 0, 1, 2, 1]
    assert len(provider.requests) == 3
    assert again["per_case"]["cost"] == first["per_case"]["cost"]
    assert first["per_case"]["cost"]["value"] > 0


@pytest.mark.parametrize("change", ["--no-cache", "--model openai:other", "--cache other.sqlite"])
def test_replies_are_not_replayed_for_another_model_or_cache(change):
    redraft()
    assert json.loads(redraft(f"--json {change}").stdout)["replies"]["replayed"] == 0


def test_a_critic_from_the_environment_is_cached_and_does_not_stop_self_reflection(provider, monkeypatch):
    monkeypatch.setenv("REDRAFT_CRITIC", "openai:judge")
    provider.script = [lambda request: verdict() if "Criteria:\n" in request[-1].text else "a"]
    for _ in range(2):
        result = json.loads(redraft("--json --compare self", COMMAND.replace("--critic none", "")).stdout)
    assert (result["models"]["critic"], result["strategies"]["self"]["verified"]) == ("openai:judge", 2)
    assert len(provider.requests) == 6


def test_a_killed_evaluation_resumes(provider):
    provider.script = ["X", "a", Answer("b", delay=120), "b"]
    with subprocess.Popen([sys.executable, "-m", "redraft", *COMMAND.split()], stderr=subprocess.DEVNULL) as process:
        while len(provider.requests) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    result = json.loads(redraft("--json").stdout)
    assert (result["final_correct"], result["replies"]) == (2, {"asked": 1, "replayed": 2})


@pytest.mark.parametrize(
    ("gate", "code"),
    [
        ("--min-accuracy 0.5", 0),
        ("--min-accuracy 0.51", 1),
        ("--max-false-verified 1", 0),
        ("--max-false-verified 0", 1),
    ],
)
def test_a_threshold_sets_the_exit_code(gate, code):
    assert redraft(gate).exit_code == code


def test_a_threshold_is_not_met_while_rows_are_left_out():
    Path("rows.csv").write_text("task,gold\nSay a.,a\nSay b.,\n")
    result = redraft("--min-accuracy 0.5")
    assert result.exit_code == 1
    assert "row 2: It has no gold." in result.stderr


def test_a_scorer_comes_from_a_file():
    Path("score.py").write_text("def short(output, gold):\n    return output in 'ac'\n")
    assert json.loads(redraft("--json --scorer score.py:short").stdout)["final_correct"] == 2


def test_a_provider_that_fails_every_row_is_exit_3(provider):
    provider.script = [Answer("No such key.", status=401)]
    assert redraft().exit_code == 3


@pytest.mark.parametrize(
    "options",
    [
        *("--scorer fuzzy", "--scorer rows.csv:f", "--compare best", "--min-accuracy 80", "--min-accuracy nan"),
        *("--html missing/out.html", "--html rows.csv", "--cache rows.csv", "--cache x --no-cache"),
    ],
)
def test_bad_options_are_refused_before_any_call(options, provider):
    with pytest.raises(InputError):
        redraft(options)
    assert not provider.requests
    assert Path("rows.csv").read_text().startswith("Task;Gold")


def test_each_graph_keeps_its_own_options():
    assert "--db" in redraft("--help", "eval sql").stdout
    assert "marketing" in redraft("--help", "eval").stdout
    with pytest.raises(InputError, match=r"rows\.csv is not a graph"):
        redraft("", "eval rows.csv")
