"""The briefs and the rubric of the code graph."""

from redraft.prompts.fence import code_block
from redraft.state.findings import Criterion

BRIEF = "You write correct Python. Reply with the complete code in one fenced block, with no tests or usage examples."
CRITIC_BRIEF = "The draft is Python that has passed its tests, if it has any. Look for what tests miss."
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
    if not source:
        return ""
    shown = source.strip() if len(source) <= limit else source[:limit].rpartition("\n")[0] + "\n# ...and more"
    return f"It must pass these tests:\n{code_block('python', shown)}"
