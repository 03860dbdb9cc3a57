"""The shape of a check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Check:
    """A named function of the draft.

    `run` returns `None` to pass, a string that names the fault, a `Finding`, a list of those, or a
    `CheckResult`. It may be async. If it has a parameter named `inputs` it gets the run's inputs, and one named
    `tool_calls` gets the calls that an agent made for this draft.
    """

    name: str
    run: Callable[..., Any]
    gate: bool = False
    """Later checks make no sense when this one fails, so they are not run."""
