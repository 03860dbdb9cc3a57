"""The summary graph on the command line and on a server."""

from functools import partial
from typing import Annotated, Any, Literal

from typer import Option

from redraft.graphs.launch import Launch, SourceFile, read


def summary(
    source: SourceFile = None,
    style: Annotated[
        Literal["clauses", "topics"] | None,
        Option(help="A line for each clause (the default), or a short summary by topic."),
    ] = None,
    part_chars: Annotated[int | None, Option(metavar="N", help="The most text to summarise in one call.")] = None,
) -> Launch:
    """Summarise a contract, with every clause cited and every figure checked."""
    inputs = {"source": read(source), "style": style}
    from redraft.graphs.summary.graph import create_summary_graph

    create = partial(create_summary_graph, part_chars=part_chars)
    return Launch(create, inputs, explain=_coverage)


def _coverage(report: Any) -> str:
    """A count, then only the clauses that need a look."""
    rows = report["details"]["coverage"]
    faults = [row for row in rows if row["status"] not in ("represented", "cited", "left_out")]
    lines = [f"  [{row['id']}] {row['status'].replace('_', ' ')}" for row in faults]
    left_out = sum(row["status"] == "left_out" for row in rows)
    count = f"{len(rows)} clauses, " + f"{left_out} left out with a reason, " * bool(left_out)
    return "\n".join([f"{count}{len(faults)} at fault", *lines])


def served(**options: Any) -> Any:
    from redraft.graphs.summary.graph import create_summary_graph

    return create_summary_graph(**options)
