"""Which draft is best, going by evidence."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from redraft.state.report import CRITIC, REPLY, Iteration

MATERIAL_GAIN = 0.1


class Rank(NamedTuple):
    verified: bool
    layers: int
    share: float
    substance: bool
    quiet: int
    """Minus the number of advisories from objective checks."""
    score: float


def digest(draft: str) -> str:
    return hashlib.sha256(draft.encode(errors="replace")).hexdigest()[:32]


def is_placeholder(draft: str) -> bool:
    return not draft.strip().strip(".… \n")


def was_checked(iteration: Iteration) -> bool:
    return iteration["digest"] == digest(iteration["draft"])


def is_verified(iteration: Iteration) -> bool:
    """The one definition of the word."""
    return (
        was_checked(iteration)
        and bool(iteration["checks"])
        and all(check["outcome"] == "passed" for check in iteration["checks"])
        and all(finding["severity"] != "blocking" for finding in iteration["findings"])
    )


def rank(iteration: Iteration) -> Rank:
    checks = iteration["checks"] if was_checked(iteration) else []
    advisories = [f for f in iteration["findings"] if f["severity"] == "advisory" and f["check"] != CRITIC]
    return Rank(
        verified=is_verified(iteration),
        layers=sum(check["outcome"] == "passed" for check in checks),
        share=round(sum(check["share"] for check in checks), 6),
        substance=not is_placeholder(iteration["draft"]),
        quiet=-len(advisories),
        score=iteration["score"] or 0.0,
    )


def best(iterations: Sequence[Iteration]) -> int:
    """The index of the best draft; the earlier on a tie."""
    return max(range(len(iterations)), key=lambda index: rank(iterations[index]))


def materially_better(challenger: Iteration, holder: Iteration) -> bool:
    new, old = rank(challenger), rank(holder)
    gain = round(max(new.share - old.share, new.score - old.score), 6)
    return new > old and (new[:2] > old[:2] or new.substance > old.substance or gain >= MATERIAL_GAIN)


def no_worse_objectively(revision: Iteration, original: Iteration) -> bool:
    """For a revision that the critic never saw, only the objective checks can be compared."""

    def objective(iteration: Iteration) -> tuple[int, float]:
        checks = [check for check in iteration["checks"] if check["kind"] == "objective"]
        return sum(c["outcome"] == "passed" for c in checks), sum(c["share"] for c in checks)

    whole = all(check["name"] != REPLY for check in revision["checks"])
    return whole and objective(revision) >= objective(original)
