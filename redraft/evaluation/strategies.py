"""The ways of spending tokens that the loop is compared with. Each is the same graph under other options."""

from collections.abc import Mapping, Sequence
from typing import Any

from redraft.errors import InputError
from redraft.models.role import Role

LOOP = "loop"
"""The graph as it was configured."""

NAMED: dict[str, dict[str, Any]] = {
    "single": {"route": lambda task: False, "max_iterations": 1, "candidates": 1},
    "one-revision": {"one_pass": True, "max_iterations": 2},
    "self": {"critic": Role(), "critic_mode": "self", "strategy": "revise", "one_pass": False},
    "resample": {"strategy": "fresh", "critic_mode": "fresh", "one_pass": False},
    "revise": {"strategy": "revise", "one_pass": False},
}


def chosen(compare: Sequence[str] | Mapping[str, Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    """Each rival's options, by name."""
    if isinstance(compare, Mapping):
        if LOOP in compare:
            raise InputError(f"{LOOP!r} names the graph as it is configured. Give the strategy another name.")
        return dict(compare)
    names = [compare] if isinstance(compare, str) else compare
    if unknown := set(names) - {*NAMED, LOOP, "all"}:
        raise InputError(f"{min(unknown)!r} is not a strategy. Choose among: {', '.join(NAMED)}, all.")
    return {name: options for name, options in NAMED.items() if name in names or "all" in names}
