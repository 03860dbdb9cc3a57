from contextlib import suppress
from dataclasses import replace

import pytest

from redraft.memory import tallies
from redraft.memory.records import PAGES, TALLIES
from redraft.memory.stores import record_store_in


@pytest.fixture
def record_store(store):
    return record_store_in(store, "local", "reflect")


def test_rolled_up_runs_are_still_listed_found_and_forgotten(run, journal, record_store, monkeypatch):
    monkeypatch.setattr(tallies, "PAGE_RUNS", 3)
    run_ids = [run()["run_id"] for _ in range(7)]
    assert (len(record_store.read(PAGES)), len(record_store.read(TALLIES))) == (2, 1)
    journal.forget(run_ids.pop(1)[:8])
    assert [episode["run_id"] for episode in journal.runs()] == run_ids[::-1]
    assert journal.stats()["runs"] == 6


@pytest.mark.parametrize("call", range(4))
@pytest.mark.parametrize("killed", [False, True])
def test_a_rival_or_a_kill_at_any_point_of_a_roll_up_loses_and_doubles_nothing(
    run, record_store, monkeypatch, call, killed
):
    run_ids, calls = [run()["run_id"] for _ in range(3)], []
    monkeypatch.setattr(tallies, "PAGE_RUNS", 3)

    def batch(ops):
        if len(calls) == call:
            if killed:
                raise KeyboardInterrupt
            run_ids.append(run()["run_id"])
        calls.append(ops)
        return record_store.batch(ops)

    with suppress(KeyboardInterrupt):
        tallies.roll_up(replace(record_store, batch=batch))
    assert len(run_ids) == 4 - killed
    assert [tally.run_id for tally in tallies.read(record_store)] == run_ids
