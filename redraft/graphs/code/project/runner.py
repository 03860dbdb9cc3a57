"""Runs a project's commands in the sandbox, on a copy."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from typing_extensions import TypedDict

from redraft.checks.sandbox import Sandbox
from redraft.errors import UnavailableError
from redraft.graphs.code.project import results
from redraft.graphs.code.project.files import Texts, listed
from redraft.graphs.code.project.results import TestResult
from redraft.graphs.code.project.settings import Project
from redraft.graphs.code.project.toolchain import Toolchain, find_toolchain
from redraft.graphs.code.project.workspace import Workspace, Workspaces

OUTPUT_CHARS = 6000
REPORT_BYTES = 50_000_000


class CommandResult(TypedDict):
    command: str
    exit_code: int
    stopped: str
    """How a cap ended it, if one did."""
    output: str
    tests: list[TestResult] | None
    """`None` if the runner reported no single tests."""


def succeeded(result: CommandResult) -> bool:
    failed = any(test["status"] in ("failed", "unloaded") for test in result["tests"] or ())
    return not (result["exit_code"] or result["stopped"] or failed)


class ProjectRunner:
    def __init__(self, project: Project, sandbox: Sandbox) -> None:
        self.project, self.sandbox = project, sandbox
        self._workspaces = Workspaces(project.root)
        self._tools: Toolchain | None = None

    def before(self, names: Sequence[str]) -> list[CommandResult]:
        """The test commands, on the project as it is. `names` are its files."""
        self._tools = tools = find_toolchain(self.project, names)
        with self._workspaces.lend(names, tools, {}) as workspace:
            found = [self._run(command, workspace, tools) for command in self.project.commands]
            workspace.keep_bytecode()
        return found

    def after(self, files: Texts, commands: Sequence[str]) -> list[CommandResult]:
        """These commands, on the project with `files` in place of its own."""
        if not self.project.root.is_dir():
            raise UnavailableError(f"The project {self.project.root} is gone.")
        names = listed(self.project.root)
        self._tools = tools = self._tools or find_toolchain(self.project, names)
        changes: Mapping[str, str] = {path: text for path, text in files.items() if text is not None}
        with self._workspaces.lend(names, tools, changes) as workspace:
            return [self._run(command, workspace, tools) for command in commands]

    def _run(self, command: str, workspace: Workspace, tools: Toolchain) -> CommandResult:
        outcome = self.sandbox.run_shell(command, workspace.access(tools))
        output = self._relative(f"{outcome.stdout}\n{outcome.stderr}", workspace)
        tests = self._reported(workspace)
        return {
            "command": command,
            "exit_code": outcome.exit_code,
            "stopped": self.sandbox.describe(outcome.limit) if outcome.limit else "",
            "output": results.ends(results.steady(output), OUTPUT_CHARS),
            "tests": results.from_output(output) if tests is None else tests,
        }

    def _reported(self, workspace: Workspace) -> list[TestResult] | None:
        """The tests of every JUnit file that the command wrote. Each is removed, so that it counts only once."""
        reports = []
        for entry in sorted(workspace.new_files(".xml"), key=lambda entry: entry.path):
            text = Path(entry).read_bytes().decode(errors="replace") if entry.stat().st_size < REPORT_BYTES else ""
            if (tests := results.from_junit(self._relative(text, workspace).encode())) is not None:
                reports.append(tests)
                Path(entry).unlink()
        return [test for tests in reports for test in tests] if reports else None

    def _relative(self, text: str, workspace: Workspace) -> str:
        """Each copy and each scratch folder has another name, and a test must not."""
        text = re.sub(r"(?m)^.*generated xml file.*\n", "", text)
        text = text.replace(f"file://{workspace.copy}/", "").replace(f"{workspace.copy}/", "")
        text = text.replace(str(workspace.copy), ".").replace(f"{self.project.root}/", "")
        return re.sub(r"/redraft-\w{8,32}\b", "/redraft", text)
