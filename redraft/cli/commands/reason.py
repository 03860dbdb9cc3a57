from typing import Annotated

from typer import Option

from redraft.cli.launch import Launch


def reason(
    max_steps: Annotated[
        int | None, Option(metavar="N", help="The most steps to propose, abandoned ones included. Default: 12.")
    ] = None,
) -> Launch:
    """Solve a problem one judged step at a time, and backtrack from dead ends."""
    from redraft.graphs.reason import create_reason_graph

    return Launch(create_reason_graph, {"max_steps": max_steps}, composed=True)
