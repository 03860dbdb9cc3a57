"""The ways of spending tokens that the loop is compared with. Each is the same graph under other options."""

from collections.abc import Mapping, Sequence
from typing import Any

from redraft.errors import InputError
from redraft.models.role import Role
from redraft.runtime.options import Options
from redraft.runtime.roles import panel_in

LOOP = "loop"
"""The graph as it was configured."""

NAMED: dict[str, dict[str, Any]] = {
    "single": {"route": lambda task: False, "max_iterations": 1, "candidates": 1},
    "one-revision": {"one_pass": True, "max_iterations": 2},
    "self": {"critic": Role(), "quorum": None, "critic_mode": "self", "strategy": "revise", "one_pass": False},
    "resample": {"strategy": "fresh", "critic_mode": "fresh", "one_pass": False},
    "revise": {"strategy": "revise", "one_pass": False},
}
WITHOUT = ("no-critic", "one-critic", "no-second-opinion")
"""The loop less one layer of its judging, which shows what that layer gains and costs."""


def chosen(compare: Sequence[str] | Mapping[str, Mapping[str, Any]], options: Options) -> dict[str, Mapping[str, Any]]:
    """Each rival's options, by name."""
    if isinstance(compare, Mapping):
        if LOOP in compare:
            raise InputError(f"{LOOP!r} names the graph as it is configured. Give the strategy another name.")
        return dict(compare)
    names = [compare] if isinstance(compare, str) else compare
    if unknown := set(names) - {*NAMED, *WITHOUT, LOOP, "all"}:
        raise InputError(f"{min(unknown)!r} is not a strategy. Choose among: {', '.join([*NAMED, *WITHOUT])}, all.")
    without = _without_a_layer(options)
    if idle := set(names) & set(WITHOUT) - without.keys():
        raise InputError(f"{min(idle)} would change nothing, since the graph lacks that layer. Leave it out.")
    # Without a critic, most graphs have too little to judge by, so that one is run only when it is named.
    wanted = {*names, *(name for name in (*NAMED, *without) if "all" in names and name != "no-critic")}
    return {name: changes for name, changes in (NAMED | without).items() if name in wanted}


def _without_a_layer(options: Options) -> dict[str, dict[str, Any]]:
    critics, rivals = panel_in(options), dict[str, dict[str, Any]]()
    if critics:
        rivals["no-critic"] = {"critic": None, "quorum": None, "criteria": (), "target_score": None}
    if len(critics) > 1:
        rivals["one-critic"] = {"critic": critics[0], "quorum": None}
    if options.get("second_opinion"):
        rivals["no-second-opinion"] = {"second_opinion": None}
    return rivals
