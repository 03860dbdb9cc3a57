import gc
import json
from typing import Annotated, Any

from typer import Option

from redraft.cli.journal import AsJson, GraphName, Url, opened, table
from redraft.cli.outputs import HtmlFile, save
from redraft.cli.terminal import put


def stats(
    graph: GraphName = None,
    days: Annotated[float | None, Option(metavar="N", help="Only the runs of the last N days.")] = None,
    target_seconds: Annotated[float, Option(metavar="S", help="The time that a run should be verified in.")] = 15,
    target_share: Annotated[float, Option(metavar="X", help="The share, from 0 to 1, that should make it.")] = 0.9,
    url: Url = None,
    as_json: AsJson = False,
    html: HtmlFile = None,
) -> None:
    """Show the loop's health: iterations, pass rates, latency, cost and corrections."""
    gc.disable()  # Tallies hold no cycles, and looking for them takes a quarter of this command's time.
    try:
        with opened(url) as journal:
            found = journal.stats(graph=graph, days=days, target_seconds=target_seconds, target_share=target_share)
    finally:
        gc.freeze()
        gc.enable()
    if html:
        from redraft.pages import stats_page

        save(html, stats_page(found))
    if as_json:
        put(json.dumps(found))
    elif found["runs"]:
        put("\n".join([table(_rows(found)), *(f"warning: {text}" for text in found["warnings"])]))
    else:
        put("No runs are stored.")


def _rows(found: dict[str, Any]) -> list[tuple[str, str]]:
    gain, target, unpriced = found["gain"], found["target"], found["runs_without_cost"]
    by_iteration = "{passed:,} of {reached:,} ({rate:.0%}); {cumulative:.0%} of all by then"
    verdict = {True: "met", False: "missed", None: "no runs to judge by"}[target["met"]]
    return [
        ("runs", f"{found['runs']:,} ({_counts(found['graphs'])})"),
        ("iterations a request", _known(found["laps_per_request"], "{:.2f}")),
        *((f"passed at iteration {row['lap']}", by_iteration.format(**row)) for row in found["pass_rate_by_lap"]),
        ("unverified", _known(found["unverified_rate"], "{:.1%}")),
        ("stop reasons", _counts(found["stop_reasons"])),
        (
            "first to final",
            f"verified {_known(gain['pass_rate'], '{:+.1%}')}, share of checks {_known(gain['checks'], '{:+.1%}')}, "
            f"critic's score {_known(gain['score'], '{:+.2f}')}",
        ),
        ("latency", "p50 {p50:.1f} s, p95 {p95:.1f} s".format(**found["latency"])),
        ("cost a run", _known(found["cost_per_run"], "${:.4f}") + (f" ({unpriced:,} unpriced)" if unpriced else "")),
        ("corrections", f"{found['corrections']:,} ({found['missed']:,} had been verified)"),
        (
            f"verified in {target['seconds']:g} s",
            f"{_known(target['reached'], '{:.1%}')} (target {100 * target['share']:g}%: {verdict})",
        ),
    ]


def _known(value: float | None, form: str) -> str:
    return "unknown" if value is None else form.format(value)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
