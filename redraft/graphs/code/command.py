"""The code graph on the command line and on a server."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from redraft.errors import InputError
from redraft.graphs.code.project.settings import Project
from redraft.graphs.launch import Launch, read


def code(
    tests: Annotated[Path | None, Option(metavar="FILE", help="Asserts, or a pytest or unittest file.")] = None,
    hidden_tests: Annotated[Path | None, Option(metavar="FILE", help="Tests that no model sees.")] = None,
    project: Annotated[Path | None, Option(metavar="DIR", help="Change this project, and print a diff.")] = None,
    edit: Annotated[list[str] | None, Option(metavar="PATH", help="A file of the project to edit. Repeatable.")] = None,
    test_command: Annotated[
        list[str] | None, Option(metavar="CMD", help="A shell command that must pass in the project. Repeatable.")
    ] = None,
    dependency: Annotated[
        list[str] | None, Option(metavar="PATH", help="A further path that the project's tests may read. Repeatable.")
    ] = None,
    apply: Annotated[bool, Option("--apply", help="Write the change to the project, if it is verified.")] = False,
    test_timeout: Annotated[
        float | None, Option(metavar="S", help="Seconds for one run of the tests: 10, or 300 in a project.")
    ] = None,
    no_sandbox: Annotated[bool, Option("--no-sandbox", help="Run drafts with all of your own rights.")] = False,
) -> Launch:
    """Write Python that passes its tests in a sandbox, or change a project so that its own tests pass."""
    caps: dict[str, Any] = {"backend": "none" if no_sandbox else "auto"}
    caps |= {} if test_timeout is None else {"timeout": test_timeout}
    if project is not None:
        if tests or hidden_tests:
            raise InputError("A project is judged by its --test-command. Leave --tests and --hidden-tests out.")
        given = Project(project, edit=edit or (), test_command=test_command or (), dependencies=dependency or ())
        return _in_project(given, caps, apply=apply)
    if edit or test_command or dependency or apply:
        raise InputError("--edit, --test-command, --dependency and --apply are for a project. Add --project DIR.")
    inputs = {"tests": _tests_in(tests), "hidden_tests": _tests_in(hidden_tests)}
    from redraft.checks.sandbox import Sandbox
    from redraft.graphs.code.recipe import create_code_graph

    return Launch(partial(create_code_graph, sandbox=Sandbox(**caps)), inputs)


def _in_project(project: Project, caps: dict[str, Any], *, apply: bool) -> Launch:
    from redraft.graphs.code.project.recipe import SANDBOX, apply_change
    from redraft.graphs.code.recipe import create_code_graph

    def write(report: Any) -> None:
        if report["status"] == "verified":
            print(f"changed {', '.join(apply_change(project, report))}", file=sys.stderr)
        else:
            print("note: the change is not verified, so nothing was written.", file=sys.stderr)

    create = partial(create_code_graph, project=project, sandbox=replace(SANDBOX, **caps))
    return Launch(create, after=write if apply else None, verbatim=True)


def _tests_in(path: Path | None) -> str | None:
    """Parsed here as well as in the graph, so that an error names the file."""
    from redraft.graphs.code.syntax import parse_tests

    if source := read(path):
        parse_tests(source, str(path))
    return source


def served(**options: Any) -> Any:
    from redraft.graphs.code.recipe import create_code_graph

    return create_code_graph(**options)
