"""The briefs and the rubric of the plan graph."""

from collections.abc import Sequence

from redraft.graphs.plan.limits import Limit
from redraft.prompts.fence import bullets, paragraphs

BRIEF = (
    "You write practical plans. Reply with the plan alone, as a list of steps in the order in which they are done. "
    "Group them under headings, such as days, where that helps the reader."
)
CRITIC_BRIEF = (
    "The draft is a plan. Test it against each constraint. These block: a broken constraint or limit, a wrong sum, "
    "a step that needs the result of a later one, and a missing step or cost without which the plan fails. "
    "These do not: layout, taste, a fair estimate that you would have made differently, and ideas for extras. "
    "Code adds up only the amounts that it can read, and may count one twice, so redo any sum that it questions."
)
RUBRIC = "Followed in order, the steps reach the goal: none is missing, and none needs the result of a later one."
_AMOUNTS = {
    "cost": 'End every step with its whole cost, after a dash: "Buy the cake — $40". Then give the total.',
    "time": (
        'End every step with its duration, after a dash: "Set the table — 10 minutes". Keep to one numbered list, '
        'and begin a step that overlaps an earlier one with words such as "During step 2".'
    ),
}
_GIVEN = {"cost": "The plan may cost at most {}.", "time": "The plan may take at most {} minutes."}


def instructions(constraints: Sequence[str], limits: Sequence[Limit]) -> str:
    """A limit that code guessed is not repeated, since the task says it better."""
    return paragraphs(
        bullets("Keep these constraints:", list(constraints)),
        *(_GIVEN[limit["measure"]].format(limit["most"]) for limit in limits if not limit["inferred"]),
        *(_AMOUNTS[limit["measure"]] for limit in limits if not limit.get("doubtful")),
    )


def constraint(text: str) -> str:
    return f"The plan respects every part of this: {text}"
