import csv
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from redraft.graphs.launch import without_password
from redraft.testing import verdict
from tests.provider_server import Answer

WRONG, RIGHT = "def f(x):\n    return x", "def f(x):\n    return x + 1"


def test_the_output_goes_to_stdout_and_the_iterations_with_a_diff_to_stderr(redraft, provider):
    provider.script = [WRONG, RIGHT]
    Path("tests.py").write_text("assert f(1) == 2")
    run = redraft("code", "Write f.", "--tests", "tests.py", "--critic", "none")
    assert (run.code, run.out) == (0, RIGHT + "\n")
    for line in (
        "iteration 1",
        "expected 2, got 1",
        "+    return x + 1",
        "verified at iteration 2, on objective checks alone",
    ):
        assert line in run.err
    assert list(Path(os.environ["REDRAFT_HOME"], "checkpoints").iterdir()) == []


def test_an_unverified_run_exits_1_with_its_best_draft(redraft, provider):
    provider.script = ["Hi.", verdict("Cold.")]
    run = redraft("reflect", "Greet.", "--criteria", "Warm.", "--max-iterations", 1, "--json")
    assert (run.code, json.loads(run.out)["output"]) == (1, "Hi.")
    assert "unverified: review before trusting" in run.err


def test_a_run_its_replay_and_the_stats_can_be_written_as_pages(redraft, provider):
    provider.script = ["Hi <b>.", verdict("Cold."), "Welcome.", verdict()]
    run_id = json.loads(redraft("reflect", "Greet.", "--json", "--html", "run.html").out)["run_id"]
    redraft("show", run_id, "--html", "show.html")
    redraft("stats", "--html", "stats.html")
    run, show, stats = (Path(f"{name}.html").read_text() for name in ("run", "show", "stats"))
    assert all("Cold." in page and "&lt;b&gt;" in page for page in (run, show))
    assert "<svg" in stats


def test_a_provider_that_fails_before_any_draft_exits_3(redraft, provider):
    provider.script = [Answer("Bad key sk-loopback-openai", status=401)]
    run = redraft("reflect", "Greet.")
    assert (run.code, run.out, "HTTP 401" in run.err, "sk-loopback" in run.err) == (3, "", True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reflect"], "task is empty"),
        (["reflect", ""], "task is empty"),
        (["reflect", "t", "--source", "missing.txt"], "missing.txt"),
        (["reflect", "t", "--draft", "empty.txt"], "empty"),
        (["reflect", "t", "--model", "acme:big"], "Unknown provider"),
        (["reflect", "t", "--token-budget", "0"], "--token-budget"),
        (["reflect", "t", "--max-iterations", "many"], "--max-iterations"),
        (["reflect", "t", "--critic", "none"], "nothing to check"),
        (["code", "t", "--tests", "broken.py"], "broken.py line 2 is not valid Python"),
        (["reflect", "t", "--html", "nowhere/run.html"], "cannot be written"),
        (["reflect", "--batch", "broken.py", "--html", "run.html"], "shows one run"),
        (["resume", "nothing"], "Unfinished runs: none"),
        (["sing"], "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2_before_any_call(redraft, provider, arguments, message):
    Path("broken.py").write_text("x = 1\nassert (")
    Path("empty.txt").write_text("\n")
    run = redraft(*arguments)
    assert (run.code, run.out, run.err.count("\n"), provider.requests) == (2, "", 1, [])
    assert message in run.err


def test_an_option_beats_the_environment_which_beats_dotenv(redraft, provider, monkeypatch):
    provider.script = [lambda request: verdict() if "Criteria:" in request[-1].text else "Hi."]
    monkeypatch.setenv("REDRAFT_CRITIC", "")  # So that it is restored afterwards.
    monkeypatch.delenv("REDRAFT_CRITIC")
    Path(".env").write_text("REDRAFT_MODEL=openai:dotenv\nREDRAFT_CRITIC=openai:judge")
    redraft("reflect", "Greet.")
    redraft("reflect", "Greet.", "--model", "openai:option", "--critic", "openai:other")
    assert [request["model"] for request in provider.requests] == ["test", "judge", "option", "other"]


def test_model_text_does_not_act_on_the_terminal(redraft, provider):
    provider.script = ["\x1b]0;title\x07[bold]Hi[/red]\x9b2J", verdict("\x1b[2J[link=x]")]
    run = redraft("reflect", "Greet.", "--max-iterations", 1)
    assert not {"\x1b", "\x07", "\x9b"} & set(run.out + run.err)
    assert ("[bold]Hi[/red]" in run.out, "[link=x]" in run.err) == (True, True)


def test_model_text_does_not_act_on_the_terminal_in_a_batch_an_error_or_a_replay(redraft, provider):
    hostile = "\x1b]0;title\x07\r\u202e[/red]\x9b2J"
    provider.script = [hostile, verdict(hostile), Answer(hostile, status=400)]
    Path("rows.csv").write_text("task\nGreet.\n")
    first = redraft("reflect", "--batch", "rows.csv", "--json")
    provider.requests.clear()
    run_id = json.loads(first.out)["run_id"]
    for run in (first, redraft("reflect", "--batch", "rows.csv"), redraft("show", run_id), redraft("reflect", "t")):
        assert "[/red]" in run.out + run.err
        assert not set("\x1b\x07\r\u202e\x9b") & set(run.out + run.err)


@pytest.mark.parametrize("cell", ['["cheap", "free"]', "['cheap', 'free']", "cheap\nfree"])
def test_a_list_in_a_cell_is_read_item_by_item(redraft, provider, cell):
    provider.script = ["It is free."]
    with Path("rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["task", "banned"], ["Sell it.", cell]])
    run = redraft("marketing", "--batch", "rows.csv", "--critic", "none", "--max-iterations", 1, "--json")
    assert (run.code, [finding["quote"] for finding in json.loads(run.out)["findings"]]) == (1, ["free"])


def test_a_batch_runs_concurrently_prints_in_order_and_a_bad_row_fails_alone(redraft, provider):
    second_asked = threading.Event()

    def reply(request):
        task = request[-1].text
        second_asked.set() if task == "two" else second_asked.wait(60)
        return verdict() if "Criteria:" in task else task.upper()

    provider.script = [reply]
    rows = ['{"task": "one", "id": 7}', "{oops", '{"task": ""}', '{"task": "x", "drafts": "y"}', '{"task": "two"}']
    Path("rows.jsonl").write_text("\n".join(rows))
    run = redraft("reflect", "--batch", "rows.jsonl", "--json")
    reports = [json.loads(line) for line in run.out.splitlines()]
    assert (run.code, [report["output"] for report in reports]) == (1, ["ONE", "", "", "", "TWO"])
    assert ("line 2" in reports[1]["error"], "Did you mean draft" in reports[3]["error"]) == (True, True)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_killed_resumes_without_paying_again(redraft, provider, ending):
    def kill(_):
        process.send_signal(ending)
        return Answer(delay=600)

    provider.script = ["one", verdict("Flat."), kill, "two", verdict()]
    Path("source.txt").write_text("Facts.")
    command = [sys.executable, "-m", "redraft", "reflect", "Greet.", "--source", "source.txt"]
    process = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
    )
    out, err = process.communicate(timeout=120)
    assert (process.returncode, out) == ((130, "one\n") if ending == signal.SIGINT else (-9, ""))

    Path("source.txt").unlink()
    run_id = err.split()[1]
    report = json.loads(redraft("resume", run_id[:8], "--json").out)
    assert (report["run_id"], report["status"], report["output"]) == (run_id, "verified", "two")
    assert (len(provider.requests), report["usage"]["calls"]) == (5, 4)


@pytest.mark.parametrize("url", ["postgresql://ann:s@cr:et@host/db", "postgresql://ann@host/db?password=s@cr:et"])
def test_a_checkpoint_keeps_no_password(url):
    assert without_password(url).rstrip("?") == "postgresql://ann@host/db"


def test_help_imports_nothing_heavy():
    heavy = "{'langchain_core', 'langgraph', 'pydantic', 'sqlglot', 'rich'}"
    program = f"import sys, redraft.cli; sys.exit(str({heavy} & set(sys.modules)).replace('set()', '') or None)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == ""


def test_doctor_names_the_model_and_what_is_wrong_with_it(redraft, monkeypatch):
    assert "openai:test" in redraft("doctor").out
    monkeypatch.setenv("REDRAFT_MODEL", "acme:big")
    run = redraft("doctor")
    assert (run.code, "Unknown provider" in run.out) == (2, True)


def test_a_cell_of_banned_terms_is_split_at_its_commas(redraft):
    Path("rows.csv").write_text('task,draft,banned\nSell it.,It is free.,"cheap, free; 1,000 off"\n')
    result = redraft("marketing", "--batch", "rows.csv", "--critic", "none", "--max-iterations", "1", "--json")
    assert [finding["quote"] for finding in json.loads(result.out)["findings"]] == ["free"]
