"""Plants defects in a good draft, so that a calibration has bad drafts of known kinds."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from redraft.evaluation.gold import IsRight
from redraft.evaluation.planting import code, prose, queries, records
from redraft.runtime.recipe import Inputs, Recipe

TRIES = 6
"""For each kind. Showing that a change matters may take a run of the tests."""

PLANTERS: dict[str, Callable[[Any, Inputs, str], Iterable[tuple[str, str]]]] = {
    "code": code.defects,
    "sql": queries.defects,
    "extract": records.defects,
    "summary": prose.in_summary,
    "factcheck": prose.against_source,
    "reflect": prose.against_source,
    "marketing": prose.broken_rules,
    "reason": prose.in_answer,
}


def plant(recipe: Recipe, inputs: Inputs, draft: str, is_right: IsRight | None) -> dict[str, str]:
    """One bad draft of each kind that fits, the same on every call. A change that the gold accepts is no defect."""
    planter, by_kind = PLANTERS.get(recipe.name), defaultdict[str, list[str]](list)
    for kind, changed in dict.fromkeys(planter(recipe, {**recipe.defaults, **inputs}, draft) if planter else ()):
        if changed.strip() not in ("", draft.strip()):
            by_kind[kind].append(changed)
    planted = dict[str, str]()
    for kind, candidates in by_kind.items():
        drawn = random.Random(draft.encode(errors="replace")).sample(candidates, min(TRIES, len(candidates)))
        unused = (text for text in drawn if text not in planted.values())
        if bad := next((text for text in unused if not (is_right and is_right(text))), None):
            planted[kind] = bad
    return planted
