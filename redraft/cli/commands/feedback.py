from pathlib import Path
from typing import Annotated

from typer import Option

from redraft.cli.journal import RunId, Url, opened
from redraft.cli.launch import read
from redraft.cli.terminal import put


def feedback(
    run_id: RunId,
    correct: Annotated[Path | None, Option(metavar="FILE", help="The right output; - reads it from stdin.")] = None,
    reason: Annotated[str, Option(metavar="TEXT", help="What was wrong.", show_default=False)] = "",
    url: Url = None,
) -> None:
    """Record that a run's output was wrong, and what it should have been."""
    gold = read(correct)
    with opened(url) as journal:
        journal.feedback(run_id, correct=gold, reason=reason)
    put(f"Recorded a correction of run {run_id}.")
