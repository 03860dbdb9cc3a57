"""Self-contained HTML pages: no script, nothing fetched, and all text escaped by the templates."""

from collections.abc import Mapping
from typing import Any

from redraft.checks.checklist import critic_row
from redraft.decisions.verdicts import ASKED
from redraft.pages import charts, tables
from redraft.pages.diffs import diff
from redraft.pages.export import notes_of
from redraft.pages.rendering import render
from redraft.state.report import Report, blockers, new_iteration

__all__ = ["calibration_page", "evaluation_page", "run_page", "stats_page"]

ROWS_SHOWN = 100
CONCERNS_UNFOLDED = 3


def run_page(report: Report) -> str:
    """The caveats, the output beside its evidence and, folded away, each draft as a diff."""
    drafts = [iteration["draft"] for iteration in report["iterations"]]
    diffs = [diff(before, after) for before, after in zip([None, *drafts], drafts, strict=False)]
    best = (
        report["iterations"][report["best_iteration"] - 1] if report["best_iteration"] else new_iteration("", "first")
    )
    asked = [ruling for ruling in best["rulings"] if ruling["id"].startswith(ASKED)]
    return render(
        "run",
        report=report,
        concerns=blockers(report["findings"]),
        most_concerns=CONCERNS_UNFOLDED,
        caveats=notes_of(report),
        criteria=[critic_row(best, ruling["id"], ruling["criterion"]) for ruling in asked],
        diffs=diffs,
        chart=charts.checks_by_iteration(report),
    )


def evaluation_page(result: Mapping[str, Any]) -> str:
    flipped = [row for row in result["rows"] if row["first_correct"] != row["final_correct"]]
    notable = {
        "Verified, and wrong": [row for row in result["rows"] if row["verified"] and not row["final_correct"]],
        "Right, then made wrong": [row for row in flipped if row["first_correct"]],
        "Wrong, then put right": [row for row in flipped if row["final_correct"]],
        "Wrong, and said to be unverified": [r for r in result["rows"] if not (r["verified"] or r["final_correct"])],
    }
    return render(
        "evaluation",
        result=result,
        notable={title: rows for title, rows in notable.items() if rows},
        shown=ROWS_SHOWN,
        diff=diff,
        tables=tables,
        charts=charts,
    )


def calibration_page(result: Mapping[str, Any]) -> str:
    titles = {"missed": "Defects that were missed", "false alarm": "False alarms", "undecided": "No ruling"}
    notable = {title: [d for d in result["drafts"] if d["outcome"] == outcome] for outcome, title in titles.items()}
    return render(
        "calibration",
        result=result,
        notable={title: drafts for title, drafts in notable.items() if drafts},
        good={draft["row"]: draft["draft"] for draft in result["drafts"] if not draft["kind"]},
        shown=ROWS_SHOWN,
        diff=diff,
        tables=tables,
        charts=charts,
    )


def stats_page(stats: Mapping[str, Any]) -> str:
    """For what `Journal.stats` returns."""
    return render("stats", stats=stats, charts=charts)
