"""The briefs and the rubrics of the reason graph."""

from collections.abc import Sequence

from redraft.prompts.fence import bullets, fenced, paragraphs

STEP_BRIEF = (
    "You solve a problem one step at a time. Reply with the next step alone, in a sentence or two. "
    'Write each calculation as an equation. When the problem is solved, end with a line "Answer: ...".'
)
STEP_CRITIC_BRIEF = "The draft is only the next step of a solution. It need not finish the problem."
STEP_RUBRIC = ("The step is correct, given the problem and the steps so far, and it moves toward the answer.",)
CRITIC_BRIEF = "The draft is a worked solution. If it goes wrong, quote the first step that does."
RUBRIC = ("Each step follows from the problem and the steps before, and the answer is right for the question asked.",)
DEAD_ENDS_SHOWN = 3
DEAD_END_CHARS = 400


def numbered(steps: Sequence[str]) -> str:
    return "\n".join(f"Step {number}: {step}" for number, step in enumerate(steps, 1))


def so_far(steps: Sequence[str]) -> str:
    return f"The steps so far:\n{fenced('steps', numbered(steps))}" if steps else ""


def next_step(number: int, wishes: Sequence[str], dead_ends: Sequence[tuple[str, str]]) -> str:
    shown = [f"{step[:DEAD_END_CHARS]} ({why[:DEAD_END_CHARS]})" for step, why in dead_ends[-DEAD_ENDS_SHOWN:]]
    return paragraphs(
        bullets("The whole solution must meet these:", list(wishes)),
        bullets("These led nowhere, so take another way:", shown),
        f"Write step {number}.",
    )
