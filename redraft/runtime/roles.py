"""Reads the options that name the roles."""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.tools import BaseTool, tool

from redraft.errors import InputError
from redraft.models.role import ModelLike, Role, as_role
from redraft.runtime.options import Options


def as_list(given: Role | ModelLike | Sequence[Role | ModelLike] | None) -> list[Role]:
    if isinstance(given, Sequence) and not isinstance(given, str):
        return [as_role(each) for each in given]
    return [] if given is None else [as_role(given)]


def panel_in(options: Options) -> list[Role]:
    given = options.get("critic", Role())
    if given is not None and not as_list(given):
        raise InputError("The list of critics is empty. Give at least one, or critic=None for objective checks only.")
    default = None if options.get("critic_mode") == "self" else os.environ.get("REDRAFT_CRITIC") or None
    roles = [replace(role, model=default) if role.model is None else role for role in as_list(given)]
    if len(roles) > 1 and any(role.model == "none" for role in roles):
        raise InputError("A panel cannot include the critic none. Leave that one out.")
    return [
        replace(role, tools=[*map(_as_tool, role.tools)]) if role.tools else role
        for role in roles
        if role.model != "none"
    ]


def _as_tool(given: BaseTool | Callable[..., Any]) -> BaseTool:
    if isinstance(given, BaseTool):
        return given
    if not callable(given):
        raise InputError(f"{given!r:.60} is not a tool. Give a LangChain tool, or a function.")
    return tool(description=inspect.getdoc(given) or given.__name__)(given)


def without_tools(given: Role | ModelLike | None) -> Role:
    if (role := as_role(given)).tools:
        raise InputError("Only a critic takes tools. To give them to a producer, make it an agent.")
    return role
