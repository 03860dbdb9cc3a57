"""The reason graph on the command line and on a server."""

from typing import Annotated, Any

from typer import Option

from redraft.graphs.launch import Launch


def reason(
    max_steps: Annotated[
        int | None, Option(metavar="N", help="The most steps to propose, abandoned ones included. Default: 12.")
    ] = None,
    whole_first: Annotated[
        bool, Option("--whole-first", help="Draft the whole solution first, and go step by step only if it fails.")
    ] = False,
) -> Launch:
    """Solve a problem one judged step at a time, and backtrack from dead ends."""
    from redraft.graphs.reason.graph import create_reason_graph

    return Launch(create_reason_graph, {"max_steps": max_steps, "whole_first": whole_first or None})


def served(**options: Any) -> Any:
    from redraft.graphs.reason.graph import create_reason_graph

    return create_reason_graph(**options)
