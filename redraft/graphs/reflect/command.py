"""The reflect graph on the command line and on a server."""

from collections.abc import Sequence
from typing import Annotated, Any

from typer import Option

from redraft.graphs.launch import Launch, SourceFile, read


def reflect(
    source: SourceFile = None,
    min_words: Annotated[int | None, Option(metavar="N", help="The fewest words allowed.")] = None,
    max_words: Annotated[int | None, Option(metavar="N", help="The most words allowed.")] = None,
    pattern: Annotated[list[str] | None, Option(metavar="REGEX", help="Must match somewhere. Repeatable.")] = None,
    forbid: Annotated[list[str] | None, Option(metavar="REGEX", help="Must match nowhere. Repeatable.")] = None,
    section: Annotated[list[str] | None, Option(metavar="TITLE", help="A required section. Repeatable.")] = None,
    check_command: Annotated[
        list[str] | None,
        Option(metavar="COMMAND", help="Gets the draft on stdin, or as the file {} or {}.EXT. Repeatable."),
    ] = None,
    long_form: Annotated[bool, Option("--long-form", help="Judge substance, flow, tone and clarity.")] = False,
) -> Launch:
    """Write anything, and have it judged by your checks and criteria."""
    inputs = {"source": read(source)}
    from redraft import checks
    from redraft.graphs.reflect.recipe import create_reflection_graph

    chosen = [
        *([] if min_words is max_words is None else [checks.length(min_words=min_words, max_words=max_words)]),
        *(checks.pattern(expression) for expression in pattern or ()),
        *(checks.pattern(expression, forbid=True) for expression in forbid or ()),
        *([checks.sections(*section)] if section else []),
        *map(checks.command, check_command or ()),
    ]

    def create(model: str, *, criteria: Sequence[str] = (), **options: Any) -> Any:
        rubric = checks.LONG_FORM if long_form else ()
        options["checks"] = [*chosen, *options.get("checks", ())]
        return create_reflection_graph(model, criteria=[*rubric, *criteria], **options)

    return Launch(create, inputs)


def served(**options: Any) -> Any:
    from redraft.graphs.reflect.recipe import create_reflection_graph

    return create_reflection_graph(**options)
