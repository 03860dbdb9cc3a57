import pytest

from redraft.memory import health
from redraft.memory.tallies import Tally


def tallies(count, name="run", **fields):
    usual = {"status": "verified", "stop_reason": "passed", "laps": 1, "passed_at": 1, "objections": 0}
    usual |= {"at": 0, "gain": 0, "score_gain": None, "seconds": 1, "cost": None}
    return [Tally(run_id=f"{name}{number}", **usual | fields) for number in range(count)]


def test_the_figures_of_real_runs(run, journal):
    run()
    run()
    run(fault="Unsigned.")
    run(fault="Unsigned.", drafts=["bad", "bad too"], max_iterations=2)
    run(route=lambda task: False)
    stats = journal.stats()
    assert (stats["runs"], stats["verified"], stats["unchecked"], stats["graphs"]) == (5, 3, 1, {"reflect": 5})
    assert (stats["laps_per_request"], stats["unverified_rate"]) == (1.5, 0.25)
    assert [tuple(row.values()) for row in stats["pass_rate_by_lap"]] == [(1, 4, 2, 0.5, 0.5), (2, 2, 1, 0.5, 0.75)]
    assert stats["stop_reasons"] == {"passed": 3, "stalled": 1, "skipped": 1}
    assert stats["gain"] == {"pass_rate": 0.25, "checks": 0.25, "score": None}


def test_latency_cost_and_the_target():
    runs = [run for seconds in range(1, 21) for run in tallies(1, seconds=seconds, cost=seconds % 2 or None)]
    figures = health.figures(runs, (), 15, 0.9)
    assert figures["latency"] == {"p50": 10, "p95": 19}
    assert (figures["cost_per_run"], figures["runs_without_cost"]) == (1, 10)
    assert (figures["target"]["reached"], figures["target"]["met"]) == (0.75, False)
    assert health.figures(runs, (), 18, 0.9)["target"]["met"]


def test_no_runs_give_no_rates(journal):
    stats = journal.stats()
    assert (stats["runs"], stats["unverified_rate"], stats["target"]["met"], stats["warnings"]) == (0, None, None, [])


def test_days_narrow_the_runs(run, journal, days_ago):
    run()
    days_ago(10)
    run()
    assert (journal.stats(days=7)["runs"], journal.stats()["runs"], journal.stats(graph="sql")["runs"]) == (1, 2, 0)


SLOW = {"laps": 3, "passed_at": 3}
REFUSED = {"status": "unverified", "laps": 3, "passed_at": None, "objections": 3}


@pytest.mark.parametrize(
    ("runs", "corrected", "warning"),
    [
        (tallies(20), {"run1", "run2"}, "lenient"),
        (tallies(20), set(), None),
        (tallies(3), {"run1", "run2"}, None),
        ((tallies(1) + tallies(1, objections=2, **SLOW)) * 10, {"run0"}, None),
        (tallies(20) + tallies(200, "later"), {"run1", "run2"}, None),
        (tallies(10) + tallies(10, objections=2, **SLOW), set(), "unappeasable"),
        (tallies(10, objections=2, **SLOW) + tallies(10), set(), None),
        (tallies(10) + tallies(10, **SLOW), set(), None),
        (tallies(12, **REFUSED), set(), "unappeasable"),
    ],
)
def test_a_critic_is_suspected_only_on_evidence(runs, corrected, warning):
    found = health.warnings("sql", runs, corrected)
    assert [text.partition(".")[0] for text in found] == ([f"sql: the critic looks {warning}"] if warning else [])
