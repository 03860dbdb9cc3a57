import json
from typing import Annotated, cast

from typer import Option

from redraft.cli.journal import RunId, Url, opened, when
from redraft.cli.outputs import HtmlFile, save
from redraft.cli.terminal import put


def show(
    run_id: RunId,
    url: Url = None,
    as_json: Annotated[bool, Option("--json", help="Print the stored report.")] = False,
    html: HtmlFile = None,
) -> None:
    """Replay a stored run, iteration by iteration."""
    from redraft.cli.progress import caveats, described, summary
    from redraft.pages import run_page
    from redraft.state.report import Report

    with opened(url) as journal:
        episode = journal.run(run_id)
    report = cast(Report, episode["report"])
    if html:
        save(html, run_page(report))
    if as_json:
        put(json.dumps(report))
        return
    put(f"run {episode['run_id']} ({episode['graph']}, {when(episode['at'])})")
    put(f"task: {episode['inputs'].get('task', episode['summary'])}")
    for number, iteration in enumerate(report["iterations"], 1):
        put(f"\niteration {number} ({iteration['origin']})\n{_indented(iteration['draft'])}")
        score = "" if iteration["score"] is None else f" (score {iteration['score']:g})"
        put("  " + ", ".join(f"{check['name']}: {check['outcome']}" for check in iteration["checks"]) + score)
        for finding in iteration["findings"]:
            fix = f" Fix: {fix}" if (fix := finding.get("fix")) else ""
            put(f"  - {finding['severity']}: {_indented(described(finding) + fix).lstrip()}")
    notes = {
        "strengths": episode["strengths"],
        "a better approach": episode["better_approach"],
        "error": report["error"],
    }
    put("".join(f"\n{name}: {text}" for name, text in notes.items() if text) + f"\n{summary(report)}")
    for caveat in caveats(report):
        put(f"note: {caveat}")


def _indented(text: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in text.splitlines())
