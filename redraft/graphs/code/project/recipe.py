"""A diff of named files, with which the project's own tests pass."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from redraft.checks.base import Check
from redraft.checks.sandbox import Sandbox
from redraft.errors import InputError
from redraft.graphs.code.project import prompts
from redraft.graphs.code.project.baseline import refuse_unfixable
from redraft.graphs.code.project.checks import project_checks
from redraft.graphs.code.project.edits import BadEdit, diff_of, patched
from redraft.graphs.code.project.files import digest, listed, read_editable, unchanged, write_all
from redraft.graphs.code.project.results import ends
from redraft.graphs.code.project.runner import CommandResult, ProjectRunner, succeeded
from redraft.graphs.code.project.settings import Project
from redraft.prompts.fence import code_block, paragraphs
from redraft.runtime.recipe import PreparedTask, Recipe, RunRequest
from redraft.state.inputs import Input
from redraft.state.report import Iteration, Report

SANDBOX = Sandbox(timeout=300, memory_mb=4096, max_processes=128, max_output=20_000_000, disk_mb=2048)
"""A project's suite needs more room than one test file."""
TOOL_OUTPUT_CHARS = 3000


class ProjectInput(Input, total=False):
    project: Annotated[str, Field(description="The name of one of this graph's projects. Not needed if it has one.")]


class ProjectNotes(ProjectInput):
    files: dict[str, str | None]
    before: list[CommandResult]
    confined: bool


class ProjectChange(Recipe[ProjectInput, ProjectNotes]):
    name = "code"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF
    rubric = prompts.RUBRIC
    language = prompts.LANGUAGE

    def __init__(self, projects: Mapping[str, Project], sandbox: Sandbox, form: prompts.EditForm | None = None) -> None:
        """`form` is how the producer is asked to answer. By default, it is what suits the model and the files."""
        if not projects or not all(isinstance(project, Project) for project in projects.values()):
            raise InputError("project takes a redraft.Project, or a mapping of names to them.")
        super().__init__(project=next(iter(projects)) if len(projects) == 1 else None)
        self.runners = {name: ProjectRunner(project, sandbox) for name, project in projects.items()}
        self.form = form

    def prepare(self, request: RunRequest[ProjectInput]) -> PreparedTask[ProjectNotes]:
        runner, lean = self._runner(request.inputs), request.embedded
        root, confined = runner.project.root, runner.sandbox.resolve(shell=True) != "none"
        names = listed(root)
        files = read_editable(root, runner.project.editable, names)
        try:
            before = runner.before(names)
        except OSError as error:
            raise InputError(f"The project could not be copied: {error}") from None
        for result in before:
            refuse_unfixable(result, files, names, request.inputs["task"])
        warnings = [prompts.TESTS_PASSED_BEFORE] if all(map(succeeded, before)) else []
        warnings += [f"Before the change, `{old['command']}` {old['stopped']}." for old in before if old["stopped"]]
        return PreparedTask(
            paragraphs(request.background(), prompts.context(root, names, files, before, lean=lean)),
            prompts.instructions(files, self.form or prompts.form_for(files, embedded=lean), lean=lean),
            warnings,
            {**request.inputs, "files": files, "before": [*map(_without_text, before)], "confined": confined},
            checks_suffice=True,
        )

    def checks(self, inputs: ProjectNotes) -> Sequence[Check]:
        return project_checks(self._runner(inputs), inputs["files"], inputs["before"])

    def critic_tools(self, inputs: ProjectNotes, draft: str) -> Sequence[BaseTool]:
        @tool
        def run_in_project(command: str) -> str:
            """Run a shell command in a fresh, sandboxed copy of the project, with the draft applied.

            Use it to try the changed code on an input, or to read a file that calls it.
            """
            files = {**inputs["files"], **patched(draft, inputs["files"])}
            [result] = self._runner(inputs).after(files, [command])
            ending = f"It {result['stopped']}." if result["stopped"] else f"Exit code {result['exit_code']}."
            return f"{ends(result['output'], TOOL_OUTPUT_CHARS)}\n{ending}".strip()

        return [run_in_project] if inputs["confined"] else []

    def choose(self, inputs: ProjectNotes, blocks: list[str]) -> str:
        """Edits that give no diff stay as they are, and the `edits` check says why."""
        edits = "\n".join(blocks)
        with suppress(BadEdit):
            return diff_of(edits, inputs["files"])
        return edits

    def details(self, inputs: ProjectNotes, best: Iteration) -> dict[str, Any]:
        originals = {path: digest(text) for path, text in inputs["files"].items()}
        return {**best["details"], "project": inputs["project"], "original_sha256": originals}

    def present(self, report: Report[dict[str, Any]]) -> str:
        return code_block("diff", report["output"].removesuffix("\n"))

    def _runner(self, inputs: ProjectInput) -> ProjectRunner:
        if inputs.get("project") not in self.runners:
            raise InputError(f"Set the input project to one of this graph's projects: {', '.join(self.runners)}.")
        return self.runners[inputs["project"]]


def apply_change(project: Project, report: Report[dict[str, Any]]) -> list[str]:
    """Write a verified change to the user's files, and name them. It refuses if one has changed since the run began."""
    if report["status"] != "verified":
        raise InputError("The change is not verified, so nothing was written.")
    changed = patched(report["output"], unchanged(project.root, report["details"]["original_sha256"]))
    write_all(project.root, changed)
    return list(changed)


def _without_text(result: CommandResult) -> CommandResult:
    """The prompt has what matters of it, and the rest would swell every checkpoint."""
    tests = result["tests"]
    return {**result, "output": "", "tests": tests and [{**test, "detail": ""} for test in tests]}
