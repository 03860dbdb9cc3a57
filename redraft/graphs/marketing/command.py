"""The marketing graph on the command line and on a server."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.graphs.launch import Launch, read


def marketing(
    guidelines: Annotated[
        Path | None, Option(metavar="FILE", help="Brand and legal rules: Markdown, text, YAML, PDF or DOCX.")
    ] = None,
    banned: Annotated[list[str] | None, Option(metavar="TEXT", help="Must not appear. Repeatable.")] = None,
    required: Annotated[list[str] | None, Option(metavar="TEXT", help="Must appear word for word. Repeatable.")] = None,
    max_words: Annotated[int | None, Option(metavar="N", help="The most words that the copy may have.")] = None,
) -> Launch:
    """Write copy that keeps your brand and legal rules."""
    inputs = {"guidelines": read(guidelines), "banned": banned, "required": required, "max_words": max_words}
    from redraft.checks.checklist import exceptions
    from redraft.graphs.marketing.recipe import create_marketing_graph

    # Taken as one phrase, "cheap, free" would ban neither word.
    return Launch(
        create_marketing_graph, inputs, explain=lambda r: exceptions(r["details"]["audit"]), separated=("banned",)
    )


def served(**options: Any) -> Any:
    from redraft.graphs.marketing.recipe import create_marketing_graph

    return create_marketing_graph(**options)
