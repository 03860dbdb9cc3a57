"""What must be true of every report."""

import json

from redraft.decisions.ranking import rank


def assert_sound(report, *, max_iterations):
    assert json.loads(json.dumps(report)) == report
    laps = report["iterations"]
    assert len(laps) <= max_iterations

    passed = all(check["outcome"] == "passed" for check in report["checks"])
    assert report["checks"]
    assert (report["status"] == "verified") == (report["stop_reason"] == "passed") == passed
    if passed:
        assert all(finding["severity"] == "advisory" for finding in report["findings"])

    if laps:
        best = laps[report["best_iteration"] - 1]
        assert (report["output"], report["findings"]) == (best["draft"], best["findings"])
        assert all(rank(best) >= rank(lap) for lap in laps)
        assert all(rank(best) > rank(lap) for lap in laps[: report["best_iteration"] - 1])
    assert sum(lap["usage"]["calls"] for lap in laps) <= report["usage"]["calls"]
