"""Batches that are killed, run out of quota or fill the disk, and are run again."""

import json
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver

from redraft.cli.checkpoints import Checkpoint
from redraft.testing import verdict
from tests.cli.test_interrupts import eventually
from tests.provider_server import Answer, turns

BATCH = ["reflect", "--batch", "rows.csv", "--critic", "none", "--min-words", "1", "--json"]
KEPT = [*BATCH, "--results", "results.jsonl"]


def write_rows(*tasks):
    Path("rows.csv").write_text("\n".join(["task", *map(str, tasks)]))


def echo(request):
    return f"Done {request[-1].text}."


def paid(provider):
    tasks = [turns(request)[-1][1] for request in provider.requests]
    provider.requests.clear()
    return sorted(tasks)


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_batch_that_is_killed_behind_a_stalled_row_loses_no_finished_row(redraft, provider, ending):
    write_rows(*range(1, 13))
    provider.script = [lambda request: Answer(delay=600) if request[-1].text == "3" else echo]
    results = Path("results.jsonl")
    with subprocess.Popen([sys.executable, "-m", "redraft", *KEPT], stdout=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: results.exists() and results.read_text().count("\n") == 11)
            assert "Another batch is writing" in redraft(*KEPT).err
            process.send_signal(ending)
            printed = lines(process.communicate(timeout=120)[0])
        finally:
            process.kill()
    if ending == signal.SIGTERM:
        assert (process.returncode, sum(report["status"] == "verified" for report in printed)) == (143, 11)

    with results.open("a") as file:
        file.write('{"status": "veri')
    provider.script, provider.requests = [echo], []
    run = redraft(*KEPT)
    assert (run.code, paid(provider)) == (0, ["3"])
    assert [report["output"] for report in lines(run.out)] == [f"Done {n}." for n in range(1, 13)]
    assert sorted(line["row"] for line in lines(results.read_text())) == list(range(1, 13))


def test_a_bad_key_stops_the_batch_and_the_same_command_does_the_rest(redraft, provider):
    write_rows(*"abcdef")
    provider.script = [echo, echo, Answer("Bad key.", status=401)]
    run = redraft(*KEPT, "--concurrency", 1)
    assert (run.code, paid(provider), "3 rows not begun" in run.err) == (3, ["a", "b", "c"], True)
    provider.script = [echo]
    assert (redraft(*KEPT).code, paid(provider)) == (0, ["c", "d", "e", "f"])


def test_only_a_row_or_a_rule_that_changed_is_paid_for_again(redraft, provider):
    provider.script = [echo]
    write_rows("a", "b", "b", "c")
    redraft(*KEPT)
    assert paid(provider) == ["a", "b", "b", "c"]
    write_rows("new", "a", "b", "b", "b", "C")
    assert (redraft(*KEPT, "--model", "openai:other").code, paid(provider)) == (0, ["C", "b", "new"])
    latest = {line["row"]: line["task"] for line in lines(Path("results.jsonl").read_text())}
    assert [latest[row] for row in range(1, 7)] == ["new", "a", "b", "b", "b", "C"]
    strict = [*KEPT, "--max-words", 1, "--max-iterations", 1]
    assert (redraft(*strict).code, len(paid(provider))) == (1, 6)
    assert (redraft(*strict).code, paid(provider)) == (1, [])


def test_a_file_that_is_not_results_is_left_alone(redraft, provider):
    write_rows("a")
    Path("results.jsonl").write_text("My notes")
    assert (redraft(*KEPT).code, Path("results.jsonl").read_text(), provider.requests) == (2, "My notes", [])


def test_progress_shows_the_cost_so_far(redraft, provider):
    provider.script = [echo]
    write_rows("a", "b")
    Path("redraft.toml").write_text('[models.m]\nspec = "openai:m"\nprice = { input = 1000, output = 0 }')
    assert "[2/2 done, 240 tokens, $0.2000]" in redraft(*BATCH, "--model", "m").err


@pytest.mark.parametrize("options", [[], ["--banned", "free"]])
def test_a_column_that_resembles_an_input_is_refused_with_the_right_name(redraft, provider, options):
    Path("rows.csv").write_text("Task,Banned words\nSell it.,cheap\n")
    run = redraft("marketing", "--batch", "rows.csv", *options)
    assert (run.code, provider.requests, "ignoring" in run.err) == (2, [], False)
    assert "Did you mean banned?" in run.err


def test_a_run_whose_disk_fills_still_prints_its_draft(redraft, provider, monkeypatch):
    def full(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    provider.script = [lambda _: monkeypatch.setattr(SqliteSaver, "cursor", full) or "Hi.", verdict()]
    run = redraft("reflect", "Greet.")
    assert (run.code, run.out, run.err.count("disk is full")) == (0, "Hi.\n", 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full.")
def test_a_result_that_stdout_cannot_take_goes_to_stderr(redraft, provider):
    provider.script = ["Hi.", verdict()]
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "redraft", "reflect", "Greet."]
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    *_, draft, error = run.stderr.splitlines()
    assert (run.returncode, draft, error.startswith("error: Standard output cannot be written")) == (2, "Hi.", True)


def test_a_run_that_is_going_on_cannot_be_resumed_again(redraft, provider):
    checkpoint = Checkpoint.create({"graph": "reflect"})
    checkpoint.name("abc")
    with checkpoint.held():
        run = redraft("resume", "abc")
    assert (run.code, "going on in another process" in run.err) == (2, True)


def test_a_row_that_one_critic_verified_is_judged_again_by_a_panel(redraft, provider):
    provider.script = [lambda request: verdict() if "Criteria:" in request[-1].text else "Done."]
    write_rows("a")
    batch = ["reflect", "--batch", "rows.csv", "--results", "results.jsonl", "--critic", "openai:one"]
    redraft(*batch)
    assert (redraft(*batch, "--critic", "openai:two").code, len(provider.requests)) == (0, 5)
