"""Python that parses, has no real errors and passes its tests in a sandbox."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Final, Unpack, overload

from langchain_core.tools import BaseTool
from pydantic import Field

from redraft.checks.base import Check
from redraft.checks.sandbox import Sandbox
from redraft.errors import InputError
from redraft.graphs.code import prompts
from redraft.graphs.code.behaviour import difference, draft_runner
from redraft.graphs.code.checks import advisory_tests, code_checks
from redraft.graphs.code.defects import defects
from redraft.graphs.code.gold import passes_tests
from redraft.graphs.code.project.recipe import SANDBOX, ProjectChange, ProjectInput
from redraft.graphs.code.project.settings import Project
from redraft.graphs.code.requirements import require_runnable
from redraft.graphs.code.solutions import solution_in
from redraft.graphs.code.syntax import parse_tests
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.loop import create_graph
from redraft.models.role import ModelLike, Role
from redraft.prompts.fence import paragraphs
from redraft.runtime.options import Options
from redraft.runtime.recipe import IsRight, PreparedTask, Recipe, RunRequest
from redraft.state.inputs import Input

TEST_INPUTS: Final = ("tests", "hidden_tests", "advisory_tests")
EMBEDDED_TESTS_CHARS = 2000


class CodeInput(Input, total=False):
    tests: Annotated[str, Field(description="Asserts, or a pytest or unittest file. Else doctests in the task.")]
    hidden_tests: Annotated[str, Field(description="Tests that no model sees. It hears only how many failed.")]
    advisory_tests: Annotated[str, Field(description="Tests that a model wrote. They advise, and never verify.")]


class CodeNotes(CodeInput, total=False):
    shown_chars: int
    """How much of the tests a model is shown."""
    may_run: bool
    """Whether the critic may run a draft."""


class Code(Recipe[CodeInput, CodeNotes]):
    name = "code"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF
    rubric = prompts.RUBRIC
    language = "python"
    defects_need_gold = True  # Only a run of tests can show that a change to code alters what it does.

    def __init__(self, sandbox: Sandbox, has_own_checks: bool, **defaults: str | None) -> None:
        super().__init__(**defaults)
        self.sandbox = sandbox
        self.has_own_checks = has_own_checks

    def prepare(self, request: RunRequest[CodeInput]) -> PreparedTask[CodeNotes]:
        for name in TEST_INPUTS:
            if name in request.inputs:
                parse_tests(request.inputs[name], name)
        limit = EMBEDDED_TESTS_CHARS if request.embedded else prompts.TESTS_SHOWN_CHARS
        notes: CodeNotes = {**request.inputs, "shown_chars": limit, "may_run": False}
        tested = any(check.name in ("tests", "hidden_tests") for check in self.checks(notes))
        if not (tested or request.has_critic or self.has_own_checks):
            raise InputError("Nothing would show that the code works. Give tests, doctests in the task, or a critic.")
        if tested or "advisory_tests" in request.inputs:
            self.sandbox.resolve()
        for title, source in (("test file", notes.get("tests")), ("hidden test file", notes.get("hidden_tests"))):
            if source:
                require_runnable(source, f"The {title}", notes["task"], self.sandbox)
        return PreparedTask(
            request.background(),
            paragraphs(prompts.tests(request.inputs.get("tests"), limit), prompts.TERSE * request.embedded),
            warnings=[] if tested else ["No tests were given, so none ran on this code."],
            notes={**notes, "may_run": tested or self._is_confined()},
            checks_suffice=tested,
        )

    def checks(self, inputs: CodeNotes) -> Sequence[Check]:
        tests, hidden, advisory = inputs.get("tests"), inputs.get("hidden_tests"), inputs.get("advisory_tests")
        shown = inputs.get("shown_chars", EMBEDDED_TESTS_CHARS)
        layers = code_checks(
            task=inputs["task"], tests=tests, hidden_tests=hidden, sandbox=self.sandbox, shown_chars=shown
        )
        return [*layers, advisory_tests(advisory, self.sandbox)] if advisory else layers

    def critic_tools(self, inputs: CodeNotes, draft: str) -> Sequence[BaseTool]:
        return [draft_runner(draft, self.sandbox)] if inputs.get("may_run") else []

    def compare(self, inputs: CodeNotes, draft: str, opinion: str) -> str | None:
        return difference(draft, opinion, self.sandbox, task=inputs["task"], tests=inputs.get("tests"))

    def choose(self, inputs: CodeNotes, blocks: list[str]) -> str:
        return solution_in(blocks, f"{inputs['task']}\n{inputs.get('tests', '')}")

    def scorer(self, inputs: CodeInput, gold: Any) -> IsRight:
        return passes_tests(self.sandbox, inputs.get("task", ""), gold)

    def defects(self, inputs: CodeInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(draft)

    def _is_confined(self) -> bool:
        """A run with no tests needs no sandbox, and without one none of its code is run."""
        try:
            return self.sandbox.resolve() != "none"
        except InputError:
            return False


@overload
def create_code_graph(
    producer: Role | ModelLike | None = None,
    *,
    tests: str | None = None,
    hidden_tests: str | None = None,
    sandbox: Sandbox | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[CodeInput, dict[str, Any]]: ...
@overload
def create_code_graph(
    producer: Role | ModelLike | None = None,
    *,
    project: Project | Mapping[str, Project],
    sandbox: Sandbox | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[ProjectInput, dict[str, Any]]: ...
def create_code_graph(
    producer: Role | ModelLike | None = None,
    *,
    tests: str | None = None,
    hidden_tests: str | None = None,
    project: Project | Mapping[str, Project] | None = None,
    sandbox: Sandbox | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[Any, dict[str, Any]]:
    """A graph that writes one Python file or, given a project, a diff of that project's files.

    Args:
        producer: What writes the drafts. See `create_graph`.
        tests: The source of the tests, for runs that bring none.
        hidden_tests: The source of tests that no model sees, for runs that bring none.
        project: The project to change, or several by name. A run's `project` input then picks one.
        sandbox: The limits under which drafts run.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    if project is None:
        recipe = Code(sandbox or Sandbox(), bool(options.get("checks")), tests=tests, hidden_tests=hidden_tests)
        return create_graph(recipe, producer, **options)
    if tests is not None or hidden_tests is not None:
        raise InputError("A project is judged by its own test command. Leave tests and hidden_tests out.")
    projects = project if isinstance(project, Mapping) else {"default": project}
    return create_graph(ProjectChange(projects, sandbox or SANDBOX), producer, **options)
