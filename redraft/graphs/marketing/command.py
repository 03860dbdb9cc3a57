"""The marketing graph on the command line and on a server."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.errors import InputError
from redraft.graphs.launch import Launch, Row, prose_exporters, read


def marketing(
    guidelines: Annotated[
        Path | None, Option(metavar="FILE", help="Brand and legal rules: Markdown, text, YAML, PDF or DOCX.")
    ] = None,
    banned: Annotated[list[str] | None, Option(metavar="TEXT", help="Must not appear. Repeatable.")] = None,
    allowed: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A phrase in which a banned word may appear. Repeatable.")
    ] = None,
    required: Annotated[list[str] | None, Option(metavar="TEXT", help="Must appear word for word. Repeatable.")] = None,
    max_words: Annotated[int | None, Option(metavar="N", help="The most words that the copy may have.")] = None,
    variants: Annotated[int | None, Option(metavar="N", help="Write N variants, each checked on its own.")] = None,
    field: Annotated[
        list[str] | None, Option(metavar="NAME[=N]", help="A named field, of at most N characters. Repeatable.")
    ] = None,
    disclaimer: Annotated[
        list[str] | None, Option(metavar="LANGUAGE=TEXT", help="The disclaimer for one language. Repeatable.")
    ] = None,
    language: Annotated[str | None, Option(metavar="NAME", help="The language of the copy, such as de.")] = None,
) -> Launch:
    """Write copy that keeps your brand and legal rules."""
    inputs = {
        "guidelines": read(guidelines),
        "banned": banned,
        "allowed": allowed,
        "required": required,
        "max_words": max_words,
        "variants": variants,
        "fields": dict(map(_field, field)) if field else None,
        "disclaimers": dict(map(_disclaimer, disclaimer)) if disclaimer else None,
        "language": language,
    }
    from redraft.checks.checklist import exceptions
    from redraft.graphs.marketing.recipe import create_marketing_graph

    # Taken as one phrase, "cheap, free" would ban neither word.
    return Launch(
        create_marketing_graph,
        inputs,
        adapt=_with_fields,
        explain=lambda report: exceptions(report["details"]["audit"]),
        separated=("banned", "allowed"),
        exporters=prose_exporters(_table),
    )


def _table(report: Any) -> list[list[str]]:
    rows = [["Rule", "Outcome", "Reason"]]
    for row in report["details"]["audit"]:
        rule = ": ".join(filter(None, [row["id"].replace("_", " "), row["text"]]))
        outcome = "not judged" if row["outcome"] == "not_judged" else f"{row['outcome']} ({row['by']})"
        rows.append([rule, outcome, " ".join(filter(None, [row["issue"], row["quote"] and f'"{row["quote"]}"']))])
    return rows


def _with_fields(row: Row) -> Row:
    """In a spreadsheet's cell, the fields are written as on the command line: `subject=40, body`."""
    if not isinstance(cell := row.get("fields"), str):
        return row
    return {**row, "fields": dict(map(_field, filter(str.strip, re.split(r"[,;\n]", cell))))}


def _field(text: str) -> tuple[str, int | None]:
    if not (given := re.fullmatch(r"([^=:,]+?)(?:\s*[=:]\s*([1-9]\d{0,8}))?", text.strip())):
        raise InputError(f"{text!r} is not a field. Write its name and its most characters, as in subject=40.")
    return given[1], int(given[2]) if given[2] else None


def _disclaimer(text: str) -> tuple[str, str]:
    if not (given := re.fullmatch(r"([\w -]{2,30})=(.+)", text, re.DOTALL)):
        raise InputError(f"--disclaimer {text!r:.60} names no language. Write LANGUAGE=TEXT, or use --required.")
    return given[1].strip(), given[2].strip()


def served(**options: Any) -> Any:
    from redraft.graphs.marketing.recipe import create_marketing_graph

    return create_marketing_graph(**options)
