from pathlib import Path
from typing import Annotated

from typer import Option

from redraft.cli.launch import Launch, read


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
    from redraft.graphs.marketing import create_marketing_graph

    return Launch(create_marketing_graph, inputs, explain=lambda report: exceptions(report["details"]["audit"]))
