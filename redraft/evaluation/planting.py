"""Plants defects in a good draft, so that a calibration has bad drafts of known kinds."""

import random
from collections import defaultdict

from redraft.runtime.recipe import AnyRecipe, Inputs, IsRight

TRIES = 6
"""For each kind. Showing that a change matters may take a run of the tests."""


def plant(recipe: AnyRecipe, inputs: Inputs, draft: str, is_right: IsRight | None) -> dict[str, str]:
    """One bad draft of each kind that fits, the same on every call. A change that the gold accepts is no defect."""
    by_kind = defaultdict[str, list[str]](list)
    for kind, changed in dict.fromkeys(recipe.defects({**recipe.defaults, **inputs}, draft)):
        if changed.strip() not in ("", draft.strip()):
            by_kind[kind].append(changed)
    planted = dict[str, str]()
    for kind, candidates in by_kind.items():
        drawn = random.Random(draft.encode(errors="replace")).sample(candidates, min(TRIES, len(candidates)))
        unused = (text for text in drawn if text not in planted.values())
        if bad := next((text for text in unused if not (is_right and is_right(text))), None):
            planted[kind] = bad
    return planted
