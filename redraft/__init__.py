"""A reflection loop for LangGraph: draft, check, critique and revise until the work is verified.

The names here, and those of `redraft.checks`, `redraft.evaluation`, `redraft.pages` and `redraft.testing`, are the
public interface. They load on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redraft.checks.base import Check as Check
    from redraft.checks.sandbox import Sandbox as Sandbox
    from redraft.config.setup import load_graph as load_graph
    from redraft.embedding.middleware import ReflectionMiddleware as ReflectionMiddleware
    from redraft.embedding.node import as_node as as_node
    from redraft.embedding.shipping import ship_then_refine as ship_then_refine
    from redraft.embedding.tool import as_tool as as_tool
    from redraft.errors import InputError as InputError
    from redraft.errors import UnavailableError as UnavailableError
    from redraft.errors import UnverifiedError as UnverifiedError
    from redraft.graphs.chat.recipe import create_chat_graph as create_chat_graph
    from redraft.graphs.code.project.settings import Project as Project
    from redraft.graphs.code.recipe import create_code_graph as create_code_graph
    from redraft.graphs.compiled import ReflectionGraph as ReflectionGraph
    from redraft.graphs.extract.recipe import create_extract_graph as create_extract_graph
    from redraft.graphs.factcheck.recipe import create_factcheck_graph as create_factcheck_graph
    from redraft.graphs.loop import create_graph as create_graph
    from redraft.graphs.marketing.recipe import create_marketing_graph as create_marketing_graph
    from redraft.graphs.plan.recipe import create_plan_graph as create_plan_graph
    from redraft.graphs.reason.graph import create_reason_graph as create_reason_graph
    from redraft.graphs.reflect.recipe import create_reflection_graph as create_reflection_graph
    from redraft.graphs.sql.recipe import create_sql_graph as create_sql_graph
    from redraft.graphs.summary.graph import create_summary_graph as create_summary_graph
    from redraft.memory import Journal as Journal
    from redraft.memory import Memory as Memory
    from redraft.models.role import Role as Role
    from redraft.models.spec import ModelSpec as ModelSpec
    from redraft.models.spec import Price as Price
    from redraft.runtime.recipe import PreparedTask as PreparedTask
    from redraft.runtime.recipe import Recipe as Recipe
    from redraft.runtime.recipe import RunRequest as RunRequest
    from redraft.server.guard import guarded as guarded
    from redraft.state.findings import CheckResult as CheckResult
    from redraft.state.findings import Criterion as Criterion
    from redraft.state.findings import Finding as Finding
    from redraft.state.inputs import Input as Input
    from redraft.state.report import Report as Report

_HOMES = {
    "Check": "checks.base",
    "CheckResult": "state.findings",
    "Criterion": "state.findings",
    "Finding": "state.findings",
    "Input": "state.inputs",
    "InputError": "errors",
    "Journal": "memory",
    "Memory": "memory",
    "ModelSpec": "models.spec",
    "PreparedTask": "runtime.recipe",
    "Price": "models.spec",
    "Project": "graphs.code.project.settings",
    "Recipe": "runtime.recipe",
    "ReflectionGraph": "graphs.compiled",
    "ReflectionMiddleware": "embedding.middleware",
    "Report": "state.report",
    "Role": "models.role",
    "RunRequest": "runtime.recipe",
    "Sandbox": "checks.sandbox",
    "UnavailableError": "errors",
    "UnverifiedError": "errors",
    "as_node": "embedding.node",
    "as_tool": "embedding.tool",
    "create_chat_graph": "graphs.chat.recipe",
    "create_code_graph": "graphs.code.recipe",
    "create_extract_graph": "graphs.extract.recipe",
    "create_factcheck_graph": "graphs.factcheck.recipe",
    "create_graph": "graphs.loop",
    "create_marketing_graph": "graphs.marketing.recipe",
    "create_plan_graph": "graphs.plan.recipe",
    "create_reason_graph": "graphs.reason.graph",
    "create_reflection_graph": "graphs.reflect.recipe",
    "create_sql_graph": "graphs.sql.recipe",
    "create_summary_graph": "graphs.summary.graph",
    "guarded": "server.guard",
    "load_graph": "config.setup",
    "ship_then_refine": "embedding.shipping",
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
