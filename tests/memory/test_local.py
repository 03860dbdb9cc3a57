import stat
import subprocess
import sys
from pathlib import Path

import pytest

from redraft import InputError
from redraft.home import home
from redraft.memory import Journal
from redraft.memory.local import LocalStore, cli_options


def test_eight_writers_and_a_kill_lose_no_finished_run():
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("writers.py"), "10"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    finished, store = done.stdout.split(), LocalStore()
    journal = Journal(store)
    assert len(finished) == 7 * 10 + 5
    assert sorted(episode["run_id"] for episode in journal.runs(limit=100)) == sorted(finished)
    assert [group["count"] for group in journal.lessons()] == [len(finished)]
    assert journal.stats()["runs"] == len(finished)
    assert store.conn.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_files_are_private(run):
    run()
    paths = [home(), *home().rglob("*")]
    assert len(paths) == 5
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths)


def test_a_forgotten_run_leaves_no_text_on_disk(run, journal, store, on_disk):
    run("Another.", "Undated.")
    run_id = run("About Zanzibar. " * 2000, "Zanzibar is misspelt.")["run_id"]
    journal.feedback(run_id, correct="Zanzibar!", reason="Not Zanzibar.")
    journal.promote(next(group["id"] for group in journal.lessons() if "misspelt" in group["instruction"]))
    assert "Zanzibar" in on_disk()
    journal.forget(run_id)
    assert store.erase_deleted()
    assert "Zanzibar" not in on_disk()
    assert [episode["summary"] for episode in journal.runs()] == ["Another."]


def test_clearing_takes_unreadable_records_too(run, journal, store):
    run(fault="Undated.")
    store.put(("redraft", "local", "episodes", "other"), "x", {"version": 2})
    assert journal.clear() == 1
    assert store.list_namespaces() == []


def test_a_damaged_file_is_left_alone_and_runs_go_on_without_it(caplog):
    (home() / "memory").mkdir(parents=True)
    (home() / "memory/store.sqlite").write_text("not a database, " * 100)
    assert cli_options() == {}
    assert "running without memory" in caplog.text
    assert (home() / "memory/store.sqlite").read_text().startswith("not a database")


def test_settings_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("REDRAFT_MEMORY_KEEP_DATA", "1")
    monkeypatch.setenv("REDRAFT_MEMORY_HALF_LIFE_DAYS", "2.5")
    memory = cli_options()["remember"]
    assert (memory.keep_data, memory.half_life_days, memory.max_age_days) == (True, 2.5, 30)
    monkeypatch.setenv("REDRAFT_MEMORY_MAX_TOKENS", "lots")
    with pytest.raises(InputError, match="REDRAFT_MEMORY_MAX_TOKENS"):
        cli_options()
