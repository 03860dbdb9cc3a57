"""The briefs and the rubric of the plan graph."""

from collections.abc import Sequence

from redraft.prompts.fence import bullets, paragraphs

BRIEF = (
    "You write practical plans. Reply with one numbered list of steps, in the order in which they are done. "
    'Mark a step that needs an earlier one with "(after: 2)".'
)
CRITIC_BRIEF = "The draft is a plan. Test it against each constraint. Trust the sums in the evidence."
RUBRIC = "Followed in order, the steps reach the goal: none is missing, and none needs the result of a later one."
_FORMATS = {
    "cost": 'End every step with its cost, as "(cost: 40)". Together they may cost at most {}.',
    "time": (
        'End every step with its duration, as "(time: 30 minutes)". Together they may take at most {} minutes. '
        'Mark a step that runs at the same time as an earlier one with "(alongside: 2)".'
    ),
}


def instructions(constraints: Sequence[str], limits: Sequence[tuple[str, str]]) -> str:
    return paragraphs(
        bullets("Keep these constraints:", list(constraints)),
        *(_FORMATS[measure].format(most) for measure, most in limits),
    )


def constraint(text: str) -> str:
    return f"The plan respects every part of this: {text}"
