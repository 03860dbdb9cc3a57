"""The sql graph on the command line and on a server."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.errors import InputError
from redraft.graphs.launch import Launch, Row, read
from redraft.variables import mapping_in


def sql(
    db: Annotated[
        str | None,
        Option(
            metavar="PATH_OR_URL", help="SQLite, DuckDB, CSV, Excel, Parquet, a folder, or a PostgreSQL or MySQL URL."
        ),
    ] = None,
    conventions: Annotated[Path | None, Option(metavar="FILE", help="House rules, in plain words.")] = None,
    examples: Annotated[Path | None, Option(metavar="FILE", help="Queries known to be right.")] = None,
    waive: Annotated[
        list[str] | None, Option(metavar="KIND", help="A kind of finding that is intended. Repeatable.")
    ] = None,
    query_timeout: Annotated[float, Option(metavar="S", help="Seconds for the query, and for its probes.")] = 5,
    max_rows: Annotated[int, Option(metavar="N", help="The most rows to fetch.")] = 1000,
    no_row_values: Annotated[bool, Option("--no-row-values", help="Show no stored value to any model.")] = False,
    today: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The date to take as today.")] = None,
    export_rows: Annotated[int, Option(metavar="N", min=1, help="The most rows that --export may write.")] = 10_000_000,
    export_timeout: Annotated[float, Option(metavar="S", min=0.001, help="Seconds that --export may take.")] = 600,
) -> Launch:
    """Answer a question with SQL that is run, and probed for wrong numbers."""
    inputs = {"conventions": read(conventions), "examples": read(examples), "waive": waive, "today": today}
    from redraft.graphs.launch import without_password
    from redraft.graphs.sql.preview import preview
    from redraft.graphs.sql.recipe import Sql, create_sql_graph

    # Inputs are stored in checkpoints, so each database goes by a name that has no password in it.
    targets = {without_password(db): db} if db else {}

    def name_database(row: Row) -> Row:
        if not isinstance(target := row.get("database") or db, str):
            raise InputError("No database was given. Add --db PATH_OR_URL, or in a batch, a column named database.")
        name = without_password(target)
        while targets.setdefault(name, target) != target:  # The same URL, with another password.
            name += "'"
        return {**row, "database": name}

    def create(model: str, database: Any = targets, **options: Any) -> Any:
        limits: Row = {"query_timeout": query_timeout, "max_rows": max_rows, "row_values": not no_row_values}
        return create_sql_graph(model, database=database, **limits, **options)

    def serve(model: str, **options: Any) -> Any:
        """The variable beats the file, except for a graph that the file names and gives a database of its own."""
        offered, own = mapping_in("REDRAFT_DATABASES"), {"default": db} if db else {}
        return create(model, (own or offered) if "name" in options else (offered or own), **options)

    def explain(report: Any) -> str:
        details = report["details"]
        return f"{details['explanation']}\n\n{preview(details)}" if "preview" in details else ""

    def export(graph: Any, report: Any, path: Path) -> None:
        from redraft.graphs.compiled import loop_of
        from redraft.graphs.sql.export import export_rows as write

        recipe = loop_of(graph).recipe
        assert isinstance(recipe, Sql)
        write(recipe.database_of(report["details"]), report, path, most_rows=export_rows, timeout=export_timeout)

    exporters = dict.fromkeys((".csv", ".xlsx", ".parquet"), export)
    return Launch(create, inputs, name_database, explain, exporters=exporters, threaded=True, serve=serve)


def served(**options: Any) -> Any:
    from redraft.graphs.sql.recipe import create_sql_graph

    return create_sql_graph(database=mapping_in("REDRAFT_DATABASES"), **options)
