"""The briefs and the rubric of the code graph."""

from redraft.prompts.fence import code_block
from redraft.state.findings import Criterion

BRIEF = "You write correct Python. Reply with the complete code in one fenced block, with no tests or usage examples."
CRITIC_BRIEF = (
    "The draft is Python that has passed its tests, if it has any. Look for what tests miss. The tests are part of "
    "the task: where its words allow two readings, they decide. These block: a requirement that is not met or not "
    "written; a wrong result, a crash or a hang on an input that the task allows, which you must name; code that "
    "special-cases the tests. These do not: style, naming, speed that the task does not ask for, and what happens on "
    "input that the task rules out or is silent about."
)
RUBRIC = (
    Criterion("The code meets every requirement that the task states.", required=None),
    Criterion(
        "It is correct for all valid inputs, edge cases included, and does not special-case the tests.", required=None
    ),
)
TERSE = "Write no comments or docstrings, unless the task asks for them."
"""For the embedded model, which would spend most of its time on them."""
TESTS_SHOWN_CHARS = 20_000


def tests(source: str | None, limit: int = TESTS_SHOWN_CHARS) -> str:
    return f"It must pass these tests:\n{_shown(source, limit)}" if source else ""


def tests_run(count: str, source: str | None, limit: int) -> str:
    """For the critic."""
    return f"{count} They are:\n{_shown(source, limit)}" if source else f"{count} They are the task's examples."


def _shown(source: str, limit: int) -> str:
    shown = source.strip() if len(source) <= limit else source[:limit].rpartition("\n")[0] + "\n# ...and more"
    return code_block("python", shown)
