"""Ctrl-C, sent to the real command."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from redraft.testing import verdict
from tests.graphs.summary.test_graph import IN_THREE, SOURCE, asked, faithful, lines
from tests.provider_server import Answer

PATIENCE = 120
HOLDER = """
import fcntl, sys, time
lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
open("held", "w").close()
time.sleep(60)
"""


def eventually(condition):
    deadline = time.monotonic() + PATIENCE / 4
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def interrupt(provider, tmp_path):
    """Runs the command until `when()` holds, and returns its stdout. Its stderr goes to a file of that name."""
    (tmp_path / "temporary").mkdir()

    def run(*arguments, when):
        with (
            (tmp_path / "stderr").open("w") as log,
            subprocess.Popen(
                [sys.executable, "-m", "redraft", *arguments, "--model", "openai:test"],
                cwd=tmp_path,
                env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
            ) as process,
        ):
            try:
                eventually(when)
                process.send_signal(signal.SIGINT)
                out, _ = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        assert (process.returncode, "Traceback" in (tmp_path / "stderr").read_text()) == (130, False)
        return out

    return run


def test_a_check_command_is_ended_and_the_draft_under_check_is_printed(interrupt, provider, tmp_path):
    def released():
        with (tmp_path / "lock").open() as lock, suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True

    provider.script = ["one"]
    (tmp_path / "holder.py").write_text(HOLDER)
    out = interrupt("reflect", "t", "--check-command", f"'{sys.executable}' holder.py", when=(tmp_path / "held").exists)
    assert out == "one\n"
    eventually(released)
    assert list((tmp_path / "temporary").iterdir()) == []


def test_no_copy_of_a_csv_file_is_left_behind(interrupt, provider, tmp_path):
    pytest.importorskip("duckdb")
    provider.script = ["SELECT id FROM sales", Answer(delay=600)]
    (tmp_path / "sales.csv").write_text("id\n1\n")
    out = interrupt("sql", "Which ids?", "--db", "sales.csv", when=lambda: len(provider.requests) == 2)
    assert (out, list((tmp_path / "temporary").iterdir())) == ("SELECT id FROM sales\n", [])


def test_a_batch_prints_every_row_that_it_began(interrupt, provider, tmp_path):
    third_begun = threading.Event()

    def reply(request):
        text = request[-1].text
        if text == "third":
            third_begun.set()
        if text == "third" or "FIRST" in text:
            return Answer(delay=600)
        return verdict() if "Criteria:" in text else text.upper()

    provider.script = [reply]
    (tmp_path / "rows.csv").write_text("task\nfirst\nsecond\nthird\nfourth\n")
    arguments = ["reflect", "--batch", "rows.csv", "--concurrency", "2", "--json"]
    out = interrupt(*arguments, when=lambda: third_begun.is_set() and len(provider.requests) == 5)
    reports = [json.loads(line) for line in out.splitlines()]
    assert [(r["output"], r["stop_reason"]) for r in reports] == [
        ("FIRST", "human"),
        ("SECOND", "passed"),
        ("", "human"),
    ]


def test_a_long_summary_prints_its_parts_and_resumes_without_paying_again(interrupt, redraft, provider, tmp_path):
    provider.script = [lambda request: Answer(delay=600) if 6 in asked(request) else faithful(request)]
    (tmp_path / "terms.txt").write_text(SOURCE)
    arguments = ["summary", "--source", "terms.txt", "--part-chars", str(IN_THREE), "--critic", "none"]
    log = tmp_path / "stderr"
    out = interrupt(*arguments, when=lambda: log.read_text().count(": passed") == 2)
    assert out.split() == lines([1, 2, 3, 4]).split()

    provider.script = [faithful]
    report = json.loads(redraft("resume", log.read_text().split()[1], "--json").out)
    assert (report["status"], report["usage"]["calls"], len(provider.requests)) == ("verified", 3, 4)
    assert list((tmp_path / "redraft-home" / "checkpoints").iterdir()) == []
