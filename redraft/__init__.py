"""A reflection loop for LangGraph: draft, check, critique and revise until the work is verified.

The names here, with `redraft.testing`, are the public interface. They load on first use, so that the command
line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redraft.checks.base import Check as Check
    from redraft.checks.sandbox import Sandbox as Sandbox
    from redraft.errors import InputError as InputError
    from redraft.graphs.code import create_code_graph as create_code_graph
    from redraft.graphs.reflect import create_reflection_graph as create_reflection_graph
    from redraft.models.role import Role as Role
    from redraft.state.findings import CheckResult as CheckResult
    from redraft.state.findings import Finding as Finding
    from redraft.state.report import Report as Report

_HOMES = {
    "Check": "checks.base",
    "CheckResult": "state.findings",
    "Finding": "state.findings",
    "InputError": "errors",
    "Journal": "memory",
    "Memory": "memory",
    "ReflectionMiddleware": "graphs.middleware",
    "Report": "state.report",
    "Role": "models.role",
    "Sandbox": "checks.sandbox",
    "as_node": "graphs.embedding",
    "create_chat_graph": "graphs.chat",
    "create_code_graph": "graphs.code",
    "create_extract_graph": "graphs.extract",
    "create_factcheck_graph": "graphs.factcheck",
    "create_marketing_graph": "graphs.marketing",
    "create_plan_graph": "graphs.plan",
    "create_reason_graph": "graphs.reason",
    "create_sql_graph": "graphs.sql",
    "create_summary_graph": "graphs.summary",
    "create_reflection_graph": "graphs.reflect",
    "ship_then_refine": "graphs.shipping",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("checks", "evaluation", "testing"):
        return import_module(f"redraft.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'redraft' has no attribute {name!r}")
    return getattr(import_module(f"redraft.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
