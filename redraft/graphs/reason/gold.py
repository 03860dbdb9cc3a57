"""A solution is right if its final answer is the gold."""

from collections.abc import Callable

from redraft.graphs.reason.answers import are_alike, conclusion_of


def same_answer(gold: object) -> Callable[[str], bool]:
    """A number may come with a unit."""
    return lambda solution: are_alike(conclusion_of(solution) or "", str(gold))
