"""The extract graph on the command line and on a server."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.errors import InputError
from redraft.graphs.launch import Launch, SourceFile, read, shallow


def extract(
    schema: Annotated[Path | None, Option(metavar="FILE", help="The JSON Schema that the output must meet.")] = None,
    source: SourceFile = None,
) -> Launch:
    """Write JSON that meets a schema and is true to the source."""
    inputs = shallow({"schema": _schema_in(schema) if schema else None, "source": read(source)})
    from redraft.graphs.extract.recipe import create_extract_graph

    return Launch(create_extract_graph, inputs)


def _schema_in(path: Path) -> dict[str, Any]:
    from redraft.graphs.extract.strict_json import parse

    text = read(path) or ""
    try:
        schema = parse(text)
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}. Give the schema as plain JSON.") from None
    if not isinstance(schema, dict):
        raise InputError(f'{path} is not a JSON Schema. Give an object, with "type" and "properties".')
    return schema


def served(**options: Any) -> Any:
    from redraft.graphs.extract.recipe import create_extract_graph

    return create_extract_graph(**options)
