"""The briefs and the rubric of the extract graph."""

import json
from typing import Any

from redraft.prompts.fence import fenced

BRIEF = "You fill in JSON that meets a schema. Never invent a value. Reply with the data alone, in one fenced block."
CRITIC_BRIEF = (
    "The draft is JSON that meets its schema. Judge its values, not its form. Fail a value that is wrong, invented, "
    "out of date by the source's own account, or in the wrong field, and one that the source states and the draft "
    "leaves out. Name its path. Do not fail another notation for the same date, number, unit or name, a value that is "
    "rightly worked out from the source, the order of keys or items, or an empty value where the source is silent."
)
TASK = "Extract the data that the schema describes from the source."
RUBRIC = ("Every value is right for the task, and nothing that the task asks for is left out.",)
RUBRIC_WITH_SOURCE = (
    "Every value is stated in the source or follows from it, and is in the right field.",
    "Nothing that the schema asks for and the source states is left out.",
)


def schema(value: dict[str, Any]) -> str:
    return fenced("schema", json.dumps(value, ensure_ascii=False))
