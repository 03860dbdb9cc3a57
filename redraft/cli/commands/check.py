from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from redraft.cli.graph_command import Invocation, for_each_graph
from redraft.cli.options import JUDGING, Concurrency
from redraft.cli.outputs import writable


def check(
    invocation: Invocation,
    files: Annotated[list[Path], Argument(metavar="FILE", help="The drafts to judge.", show_default=False)],
    task: Annotated[str | None, Option(metavar="TEXT", help="What each file is meant to do.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", callback=writable, help="Also write JUnit XML.")] = None,
    concurrency: Concurrency = None,
    as_json: Annotated[bool, Option("--json", help="Print a report a line, with its file.")] = False,
) -> int:
    """Judge files without rewriting them, for CI and pre-commit.

    `redraft check GRAPH --help` lists the options.
    Exit 0: all verified. 1: one is not. 2: bad input. 3: a critic could not be reached.
    """
    from redraft.errors import InputError
    from redraft.graphs.launch import read

    if junit and junit.is_file() and junit.stat().st_size and junit.suffix.lower() != ".xml":
        raise InputError(f"{junit} exists, and is not a JUnit report. Give --junit a name that ends in .xml.")
    drafts = {path: read(path, keep_markup=True) or "" for path in files}
    setup = invocation.setup()
    from redraft.cli.checking import check_files

    return check_files(drafts, setup, invocation.choices, task=task, junit=junit, workers=concurrency, as_json=as_json)


app = for_each_graph(check, (*JUDGING, "record"), "GRAPH FILE...")
