"""The briefs and the rubrics of the reason graph."""

from collections.abc import Sequence

from redraft.prompts.fence import bullets, fenced, paragraphs

BRIEF = (
    "You solve problems. Reply with the whole solution, in short steps. Write each calculation as an equation, and "
    'end with a line "Answer: ...".'
)
STEP_BRIEF = (
    "You solve a problem one step at a time. Reply with the next step alone, in a sentence or two. "
    'Write each calculation as an equation. When the problem is solved, end with a line "Answer: ...".'
)
_WHAT_BLOCKS = (
    "These block: a false statement or sum, a step that does not follow, a misreading of the problem, and a wrong "
    "answer. These do not: notation, wording, length, a small step left unsaid, or a method that you would not choose."
)
STEP_CRITIC_BRIEF = f"The draft is only the next step of a solution. It need not finish the problem. {_WHAT_BLOCKS}"
STEP_RUBRIC = ("The step is correct, given the problem and the steps so far, and it moves toward the answer.",)
CRITIC_BRIEF = f"The draft is a worked solution. If it goes wrong, quote the first step that does. {_WHAT_BLOCKS}"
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
