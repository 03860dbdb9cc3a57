from typing import Annotated

import typer

from redraft.cli.outputs import HtmlFile


def resume(
    run_id: Annotated[str, typer.Argument(help="The id that the run printed, or its start.")],
    json: Annotated[bool, typer.Option("--json", help="Print the report instead of the output.")] = False,
    html: HtmlFile = None,
) -> None:
    """Carry on with a run that was killed, without paying again for its finished calls."""
    from redraft.cli.runs import carry_on

    raise typer.Exit(carry_on(run_id, as_json=json, html=html))
