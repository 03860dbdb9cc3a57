from typing import Annotated

import typer


def doctor(
    call: Annotated[bool, typer.Option("--call", help="Also make one small call for each role's model.")] = False,
) -> None:
    """Show the settings in use and where each came from, and try them."""
    from redraft.cli.diagnosis import diagnose

    raise typer.Exit(diagnose(call=call))
