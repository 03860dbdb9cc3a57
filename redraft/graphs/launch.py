"""What a graph's command returns, and helpers for reading its options. It loads without LangGraph."""

import ast
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, get_origin

from typer import Option

from redraft.errors import InputError

Row = dict[str, Any]
Exporter = Callable[[Any, Any, Path], None]
SourceFile = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A source document: text, Markdown, HTML, PDF or DOCX. Repeatable.")
]

_PASSWORD = re.compile(r"(?<=://)([^:/@]*):.*(?=@)|(?<=[?&])\w*password=[^&]*&?", re.IGNORECASE)


@dataclass(frozen=True)
class Launch:
    """A command reads its own options into this. It reads files before it imports its graph, so a refusal is quick.

    To resume a run, the command is called again with every file option left out: its inputs are in the checkpoint.
    """

    create: Callable[..., Any]
    """The graph's factory. It gets the model and the shared options."""
    inputs: Row = field(default_factory=dict)
    """`None` values are left out. In a batch, they fill what a row leaves out."""
    adapt: Callable[[Row], Row] = dict
    """Sees each run's inputs before the `create` whose graph runs them. An `InputError` fails that run alone."""
    explain: Callable[[Any], str] = lambda report: ""
    """What to show on stderr beside the output, such as a table from the report's details."""
    serve: Callable[..., Any] | None = None
    """The factory for a server whose `redraft.toml` sets this command's options, if that is not `create`."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The `producer` and the options that the graph's author chose. The command line's own come first."""
    separated: tuple[str, ...] = ()
    """The list inputs whose items may share one CSV cell, with commas or semicolons between them."""
    exporters: Mapping[str, Exporter] = field(default_factory=lambda: prose_exporters())
    """What `--export` can write, by lower-case suffix such as `.csv`. Each gets the graph, the report and the path.

    One is called only when there is an output, verified or not. An error that it raises becomes one line, and exit 2.
    """
    after: Callable[[Any], int | None] | None = None
    """Gets the report of a finished run, once it is shown. It may return another exit code, or raise `InputError`."""
    verbatim: bool = False
    """Whether the output, such as a diff, goes to a file or a pipe with its control characters as they are."""
    threaded: bool = False
    """Whether `--thread` may continue a conversation. The task then arrives as the last of the `messages`."""


def prose_exporters(table: Callable[[Any], list[list[str]]] = lambda report: []) -> dict[str, Exporter]:
    """The output as Markdown or Word. `table` may give rows, under a header, that follow it as evidence."""

    def write(graph: Any, report: Any, path: Path) -> None:
        from redraft.graphs.compiled import loop_of
        from redraft.pages.export import export

        export(report, loop_of(graph).recipe.present(report), table(report), path)

    return {".md": write, ".docx": write}


def shallow(inputs: Row) -> Row:
    from redraft.files.limits import MAX_DEPTH, too_deep

    for name, value in inputs.items():
        if too_deep(value):
            raise InputError(f"The input {name} is nested over {MAX_DEPTH} deep. Flatten it.")
    return inputs


def read(paths: Path | list[Path] | None, *, keep_markup: bool = False) -> str | None:
    """The text of a file option. Several files are joined, each under its name."""
    texts = read_each([paths] if isinstance(paths, Path) else paths or [], keep_markup=keep_markup)
    if len(texts) < 2:
        return next(iter(texts.values()), None)
    return "\n\n".join(f"# {name}\n\n{text.strip()}" for name, text in texts.items())


def read_each(paths: list[Path], *, keep_markup: bool = False) -> dict[str, str]:
    """Each file's text, by its name. An empty file is an error, since a graph would take it for no input at all."""
    from redraft.files import read_text

    paths = list(dict.fromkeys(paths))
    distinct = len({path.name for path in paths}) == len(paths)
    texts = {path.name if distinct else str(path): read_text(path, keep_markup=keep_markup) for path in paths}
    for path, text in zip(paths, texts.values(), strict=True):
        if not text.strip():
            raise InputError(f"{path} is empty. Give a file with content, or leave the option out.")
    return texts


def without_password(value: Any) -> Any:
    if isinstance(value, list):
        return [without_password(item) for item in value]
    return _PASSWORD.sub(lambda match: match[1] or "", value) if isinstance(value, str) and "://" in value else value


def typed_value(value: Any, hint: Any) -> Any:
    """A CSV cell is text, even where the input is a list or an object."""
    container = get_origin(hint)
    if not isinstance(value, str) or container not in (list, dict):
        return value
    # pandas writes a list as Python does, and as one item it would ban or require nothing that was meant.
    for parse in (json.loads, ast.literal_eval) if value.lstrip().startswith(("[", "{")) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(parsed := parse(value), container):
                return parsed
    return [line.strip() for line in value.splitlines() if line.strip()] if container is list else value
