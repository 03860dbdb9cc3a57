"""A reflection loop for LangGraph: draft, check, critique and revise until the work is verified.

The names here, and those of `redraft.checks`, `redraft.evaluation`, `redraft.pages` and `redraft.testing`, are the
public interface. They load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redraft.checks.base import Check as Check
    from redraft.checks.sandbox import Sandbox as Sandbox
    from redraft.errors import InputError as InputError
    from redraft.graphs.chat import create_chat_graph as create_chat_graph
    from redraft.graphs.code import create_code_graph as create_code_graph
    from redraft.graphs.embedding import as_node as as_node
    from redraft.graphs.extract import create_extract_graph as create_extract_graph
    from redraft.graphs.factcheck import create_factcheck_graph as create_factcheck_graph
    from redraft.graphs.marketing import create_marketing_graph as create_marketing_graph
    from redraft.graphs.middleware import ReflectionMiddleware as ReflectionMiddleware
    from redraft.graphs.plan import create_plan_graph as create_plan_graph
    from redraft.graphs.reason import create_reason_graph as create_reason_graph
    from redraft.graphs.reflect import create_reflection_graph as create_reflection_graph
    from redraft.graphs.shipping import ship_then_refine as ship_then_refine
    from redraft.graphs.sql import create_sql_graph as create_sql_graph
    from redraft.graphs.summary import create_summary_graph as create_summary_graph
    from redraft.memory import Journal as Journal
    from redraft.memory import Memory as Memory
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
    "create_reflection_graph": "graphs.reflect",
    "create_sql_graph": "graphs.sql",
    "create_summary_graph": "graphs.summary",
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
