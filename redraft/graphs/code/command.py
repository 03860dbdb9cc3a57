"""The code graph on the command line and on a server."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.graphs.launch import Launch, read


def code(
    tests: Annotated[Path | None, Option(metavar="FILE", help="Asserts, or a pytest or unittest file.")] = None,
    hidden_tests: Annotated[Path | None, Option(metavar="FILE", help="Tests that no model sees.")] = None,
    test_timeout: Annotated[float, Option(metavar="S", help="Seconds for one run of the tests.")] = 10,
    no_sandbox: Annotated[bool, Option("--no-sandbox", help="Run drafts with all of your own rights.")] = False,
) -> Launch:
    """Write Python that passes its tests in a sandbox."""
    inputs = {"tests": _tests_in(tests), "hidden_tests": _tests_in(hidden_tests)}
    from redraft.checks.sandbox import Sandbox
    from redraft.graphs.code.recipe import create_code_graph

    sandbox = Sandbox(timeout=test_timeout, backend="none" if no_sandbox else "auto")
    return Launch(partial(create_code_graph, sandbox=sandbox), inputs)


def _tests_in(path: Path | None) -> str | None:
    """Parsed here as well as in the graph, so that an error names the file."""
    from redraft.graphs.code.syntax import parse_tests

    if source := read(path):
        parse_tests(source, str(path))
    return source


def served(**options: Any) -> Any:
    from redraft.graphs.code.recipe import create_code_graph

    return create_code_graph(**options)
