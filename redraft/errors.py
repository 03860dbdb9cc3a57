"""The errors that callers can act on."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redraft.state.report import Report


class InputError(ValueError):
    """The input or a setting is wrong. Raised before any model call, with the cause and the next step."""


class ProviderError(RuntimeError):
    """A model call failed for good. The loop reports it as the stop reason `error`."""


class UnavailableError(RuntimeError):
    """A check raises it when something that it needs is out of reach. No draft could pass, so the run ends at once."""


class UnverifiedError(RuntimeError):
    """The work is not verified, and `on_unverified="raise"` was chosen.

    Args:
        report: The run's report, with the best draft in its `output`.
    """

    def __init__(self, report: "Report") -> None:
        super().__init__(f"The work is unverified (stopped: {report['stop_reason']}).")
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.report,)


def missing_extra(extra: str) -> InputError:
    return InputError(f"This needs the '{extra}' extra. In the Redraft checkout, run: pip install '.[{extra}]'")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise missing_extra(extra) from error
