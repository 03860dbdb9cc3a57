"""`runs`, `show`, `forget`, `lessons`, `feedback` and `stats`."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from redraft.cli import main
from redraft.home import home
from redraft.testing import verdict


@pytest.fixture
def redraft(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["redraft", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert (stop.value.code or 0) == code, err
        return err if code else out

    return call


@pytest.fixture
def run_id(redraft, provider):
    provider.script = ["Drill \x1b[2J[bold]today.", verdict("It is unsigned."), "Drill today. Ops", verdict()]
    return json.loads(redraft("reflect", "Announce the drill.", "--model", "openai:x", "--json"))["run_id"]


def test_a_run_is_listed_replayed_and_forgotten(redraft, run_id):
    assert redraft("runs").splitlines()[1].split()[::4] == [run_id, "verified", "drill."]
    assert json.loads(redraft("runs", "--json"))[0]["weaknesses"] == ["It is unsigned."]
    replay = redraft("show", run_id[:8])
    assert "iteration 1 (first)\n    Drill \\x1b[2J[bold]today.\n  critic: failed" in replay
    assert replay.index("It is unsigned.") < replay.index("iteration 2") < replay.index("verified at iteration 2")
    assert json.loads(redraft("show", run_id, "--json"))["output"] == "Drill today. Ops"
    redraft("forget", run_id)
    assert "No run has the id" in redraft("show", run_id, code=2)
    assert not any(b"unsigned" in path.read_bytes() for path in home().rglob("*") if path.is_file())


def test_memory_and_no_record_are_options_of_a_run(redraft, run_id, provider):
    provider.script, provider.requests = ["Lunch. Ops", verdict()], []
    redraft("reflect", "Announce lunch.", "--model", "openai:x", "--memory", "--no-record")
    assert "It is unsigned." in str(provider.requests[0])
    assert json.loads(redraft("stats", "--json"))["runs"] == 1


def test_a_lesson_is_promoted_and_retired(redraft, run_id):
    lesson = redraft("lessons").split()[0]
    redraft("lessons", "--promote", lesson, "--to", "critic", "--text", "It is signed.")
    assert "promoted to the critic: It is signed." in redraft("lessons")
    redraft("lessons", "--retire", lesson)
    assert json.loads(redraft("lessons", "--json"))[0]["status"] == "retired"


def test_feedback_is_counted_and_exported(redraft, run_id, tmp_path):
    (tmp_path / "right.txt").write_text("Drill at nine. Ops", encoding="utf-16")
    redraft("feedback", run_id, "--correct", "right.txt", "--reason", "No time.")
    assert "1 (1 had been verified)" in redraft("stats")
    cases = [json.loads(line) for line in redraft("lessons", "--export").splitlines()]
    assert [case["kind"] for case in cases] == ["criterion", "correction", ""]
    assert cases[1]["gold"] == "Drill at nine. Ops"


def test_forgetting_by_age_spares_newer_runs(redraft, run_id):
    assert redraft("forget", "--older-than", "1") == "Forgot 0 runs.\n"
    assert redraft("forget", "--all") == "Forgot 1 run.\n"
    assert redraft("stats") == "No runs are stored.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["forget"], "Say what to forget"),
        (["forget", ""], "No run has the id"),
        (["forget", "abc", "--all"], "Say what to forget"),
        (["forget", "--all", "--graph", ""], "name is empty"),
        (["forget", "--older-than", "-1"], "greater than 0"),
        (["feedback", "abc"], "No run has the id"),
        (["lessons", "--promote", "abc"], "No lesson has the id"),
        (["lessons", "--text", "Sign."], "go with --promote"),
        (["stats", "--target-share", "90"], "less than or equal to 1"),
        (["stats", "--days", "nan"], "days is not valid"),
        (["stats", "--url", "no-scheme"], "not a server's URL"),
    ],
)
def test_bad_input_gets_one_line(redraft, arguments, cause):
    [line] = redraft(*arguments, code=2).splitlines()
    assert cause in line


def test_a_damaged_store_gets_one_line(redraft):
    (home() / "memory").mkdir(parents=True)
    (home() / "memory/store.sqlite").write_text("not a database, " * 100)
    assert "cannot be used" in redraft("stats", code=2)


@pytest.mark.parametrize(("status", "cause"), [(200, "does not answer as"), (500, "answered 500")])
def test_a_url_that_is_not_a_langgraph_server_gets_one_line(redraft, status, cause):
    class Site(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(b"<html>")

    with HTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.handle_request).start()
        [line] = redraft("stats", "--url", f"http://127.0.0.1:{site.server_port}", code=2).splitlines()
    assert cause in line
