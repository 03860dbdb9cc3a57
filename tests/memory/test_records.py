"""`format-1.sql` is a store as version 1 wrote it. Never regenerate it: users have files like it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from redraft.home import private_folder
from redraft.memory import Journal, Memory
from redraft.memory.local import LocalStore

TIMELESS = Memory(max_age_days=1e6, half_life_days=1e6)


@pytest.fixture
def store():
    with closing(sqlite3.connect(private_folder("memory") / "store.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    return LocalStore()


def test_every_kind_of_record_is_read(store):
    journal = Journal(store, TIMELESS)
    assert [episode["summary"] for episode in journal.runs()] == [
        "Announce lunch.",
        "Announce the drill.",
        "Say hello.",
    ]
    assert [lap["draft"] for lap in journal.runs()[1]["report"]["iterations"]] == ["Drill today.", "Drill today. Ops"]
    assert [journal.stats()[key] for key in ("runs", "verified", "corrections")] == [3, 3, 1]
    assert sorted(group["status"] for group in journal.lessons()) == ["promoted", "proposed"]
    assert [case["draft"] for case in journal.cases(caught=False)] == ["Lunch at one. Ops", "Lunch at noon. Ops"]


def test_a_new_run_learns_from_it_and_adds_to_it(store, prompt):
    text = prompt(remember=TIMELESS, record=True)
    assert "Standing instructions:\n- Sign every notice." in text
    assert "Lunch is at noon." in text
    assert Journal(store).stats()["runs"] == 4
