from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.cli.launch import Launch, SourceFile, read
from redraft.errors import InputError


def extract(
    schema: Annotated[Path | None, Option(metavar="FILE", help="A JSON Schema, as JSON or YAML.")] = None,
    source: SourceFile = None,
) -> Launch:
    """Write JSON that meets a schema and is true to the source."""
    from redraft.graphs.extract import create_extract_graph

    return Launch(create_extract_graph, {"schema": _schema_in(schema) if schema else None, "source": read(source)})


def _schema_in(path: Path) -> dict[str, Any]:
    import json

    import yaml

    from redraft.checks.strict_json import parse

    text = read(path) or ""
    try:
        if path.suffix.lower() in (".yaml", ".yml"):
            text = json.dumps(yaml.safe_load(text), default=str)
        schema = parse(text)
    except (ValueError, TypeError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read as a schema: {' '.join(str(error).split())}. Correct it.") from None
    if not isinstance(schema, dict):
        raise InputError(f'{path} is not a JSON Schema. Give an object, with "type" and "properties".')
    return schema
