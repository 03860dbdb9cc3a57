import json
from typing import Annotated

from typer import Option

from redraft.cli.journal import AsJson, GraphName, Url, opened, table, when
from redraft.cli.terminal import put, say


def runs(
    graph: GraphName = None,
    limit: Annotated[int, Option(metavar="N", min=1, help="How many to list.")] = 20,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    """List the stored runs, newest first."""
    with opened(url) as journal:
        episodes = journal.runs(graph=graph, limit=limit)
    rows, lines = [], [["run", "when", "graph", "status", "iterations", "task"]]
    for episode in episodes:
        report = episode["report"]
        outcome = {"status": report["status"], "stop_reason": report["stop_reason"], "laps": len(report["iterations"])}
        rows.append({key: value for key, value in episode.items() if key not in ("report", "inputs")} | outcome)
        start = [episode["run_id"], when(episode["at"]), episode["graph"]]
        lines.append([*start, report["status"], str(outcome["laps"]), episode["summary"][:50]])
    if as_json:
        put(json.dumps(rows))
    elif episodes:
        put(table(lines))
    else:
        say("No runs are stored.")
