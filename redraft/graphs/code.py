"""Python that parses, has no real errors and passes its tests in a sandbox."""

from collections.abc import Sequence
from typing import Annotated, Unpack

from pydantic import Field

from redraft.checks.base import Check
from redraft.checks.python import advisory_tests, code_checks, parse_tests
from redraft.checks.sandbox import Sandbox
from redraft.decisions.solutions import solution_in
from redraft.errors import InputError
from redraft.graphs.frame import Graph
from redraft.graphs.loop import build
from redraft.models.role import ModelLike, Role
from redraft.prompts import code as prompts
from redraft.runtime.options import Options
from redraft.runtime.recipe import Assignment, Inputs, Job, Recipe
from redraft.state.inputs import Input

TEST_INPUTS = ("tests", "hidden_tests", "advisory_tests")
EMBEDDED_TESTS_CHARS = 2000


class CodeInput(Input, total=False):
    tests: Annotated[str, Field(description="Asserts, or a pytest or unittest file. Else doctests in the task.")]
    hidden_tests: Annotated[str, Field(description="Tests that no model sees. It hears only how many failed.")]
    advisory_tests: Annotated[str, Field(description="Tests that a model wrote. They advise, and never verify.")]


class Code(Recipe):
    name = "code"
    inputs = CodeInput
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF
    rubric = prompts.RUBRIC
    language = "python"

    def __init__(self, sandbox: Sandbox, has_own_checks: bool, **defaults: str | None) -> None:
        super().__init__(**defaults)
        self.sandbox = sandbox
        self.has_own_checks = has_own_checks

    def assign(self, job: Job) -> Assignment:
        for name in filter(job.inputs.__contains__, TEST_INPUTS):
            parse_tests(job.inputs[name], name)
        tested = any(check.name in ("tests", "hidden_tests") for check in self.checks(job.inputs))
        if not (tested or job.has_critic or self.has_own_checks):
            raise InputError("Nothing would show that the code works. Give tests, doctests in the task, or a critic.")
        if tested or "advisory_tests" in job.inputs:
            self.sandbox.resolve()
        limit = EMBEDDED_TESTS_CHARS if job.embedded else prompts.TESTS_SHOWN_CHARS
        return Assignment(
            super().assign(job).context,
            prompts.tests(job.inputs.get("tests"), limit),
            warnings=[] if tested else ["No tests were given, so none ran on this code."],
            checks_suffice=tested,
        )

    def checks(self, inputs: Inputs) -> Sequence[Check]:
        tests, hidden, advisory = (inputs.get(name) for name in TEST_INPUTS)
        layers = code_checks(task=inputs["task"], tests=tests, hidden_tests=hidden, sandbox=self.sandbox)
        return [*layers, advisory_tests(advisory, self.sandbox)] if advisory else layers

    def choose(self, inputs: Inputs, blocks: list[str]) -> str:
        return solution_in(blocks, f"{inputs['task']}\n{inputs.get('tests', '')}")


def create_code_graph(
    producer: Role | ModelLike | None = None,
    *,
    tests: str | None = None,
    hidden_tests: str | None = None,
    sandbox: Sandbox | None = None,
    **options: Unpack[Options],
) -> Graph:
    """A graph that writes Python. `tests` and `hidden_tests` are source text, for runs that bring none."""
    recipe = Code(sandbox or Sandbox(), bool(options.get("checks")), tests=tests, hidden_tests=hidden_tests)
    return build(recipe, producer, options)
