from pathlib import Path
from typing import Annotated

from typer import Option

from redraft.cli.journal import RunId, Url, opened
from redraft.cli.terminal import put, say
from redraft.graphs.launch import read

KEEP_SOURCES = "Set REDRAFT_MEMORY_KEEP_DATA=1 to keep the sources of later runs."


def feedback(
    run_id: RunId,
    correct: Annotated[Path | None, Option(metavar="FILE", help="The right output; - reads it from stdin.")] = None,
    reason: Annotated[str, Option(metavar="TEXT", help="What was wrong.", show_default=False)] = "",
    url: Url = None,
) -> None:
    """Record that a run's output was wrong, and what it should have been."""
    gold = read(correct, keep_markup=True)
    with opened(url) as journal:
        journal.feedback(run_id, correct=gold, reason=reason)
        without_source = "source" in journal.run(run_id)["withheld"]
    put(f"Recorded a correction of run {run_id}.")
    if without_source:
        say(f"note: its source was not kept, so calibration cannot use it. {KEEP_SOURCES}", "yellow")
