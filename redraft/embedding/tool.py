"""A graph as a tool that an agent can call."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.pregel.protocol import PregelProtocol

from redraft.errors import InputError, UnverifiedError
from redraft.models.remote import as_local, is_remote
from redraft.runtime.answering import flagged
from redraft.state.report import Report
from redraft.state.validation import refuse_unknown

DESCRIPTION = "Does a task, has the work checked, and revises it. The result begins with whether it was verified."
TASK = {"type": "string", "description": "What to produce, with all that someone new to the matter needs to know."}
OPENINGS = {"verified": "This is verified.", "unchecked": "This is unchecked: nothing has judged it."}


def as_tool(
    graph: PregelProtocol[Any, Any, Any, Any],
    *,
    name: str | None = None,
    description: str = DESCRIPTION,
    arguments: Sequence[str] | None = None,
    inputs: Mapping[str, Any] | None = None,
) -> BaseTool:
    """A tool whose result says whether the work was verified. The report is the `artifact` of its message.

    Args:
        graph: A Redraft graph, or a `RemoteGraph` of one.
        name: The tool's name. By default it is the graph's.
        description: What the agent reads to decide whether to call it.
        arguments: The inputs that the agent sets beside the `task`. By default they are the required ones and `source`,
            so that an agent cannot choose its own tests or waive a check.
        inputs: Inputs that are the same in every call. The agent does not see them.
    """
    fixed, runnable = dict(inputs or {}), as_local(graph)
    schema = _schema(graph, arguments, fixed)

    def given(values: dict[str, Any]) -> dict[str, Any]:
        if unknown := values.keys() - schema["properties"].keys():
            raise InputError(f"This tool takes no {', '.join(sorted(unknown))}.")
        return {key: value for key, value in values.items() if value is not None} | fixed

    def call(config: RunnableConfig, **values: Any) -> tuple[str, Report]:
        try:
            return _result(runnable.invoke(given(values), config)["reflection"])
        except UnverifiedError as error:
            return _result(error.report)
        except InputError as error:
            raise ToolException(str(error)) from error

    async def acall(config: RunnableConfig, **values: Any) -> tuple[str, Report]:
        try:
            return _result((await runnable.ainvoke(given(values), config))["reflection"])
        except UnverifiedError as error:
            return _result(error.report)
        except InputError as error:
            raise ToolException(str(error)) from error

    return StructuredTool(
        name=name or graph.get_name(),
        description=description,
        args_schema=schema,
        func=call,
        coroutine=acall,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def _schema(graph: PregelProtocol[Any, Any, Any, Any], names: Sequence[str] | None, fixed: Mapping[str, Any]) -> Any:
    whole: dict[str, Any]
    if is_remote(graph):  # Its server may not be up yet, so it is not asked.
        whole = {"properties": {name: {} for name in names or ()}}
    else:
        whole = graph.get_input_jsonschema()
        refuse_unknown([*(names or ()), *fixed], whole["properties"], "an input of this graph")
    required = whole.get("required", [])
    offered = {*([*required, "source"] if names is None else names)} - fixed.keys()
    properties = {name: field for name, field in whole["properties"].items() if name in offered} | {"task": TASK}
    schema = {"type": "object", "properties": properties, "required": ["task", *filter(offered.__contains__, required)]}
    return schema | {"$defs": whole["$defs"]} if "$ref" in str(properties) else schema


def _result(report: Report) -> tuple[str, Report]:
    opening = OPENINGS.get(report["status"])
    text = flagged(report, report["output"])
    return f"{opening}\n\n{text}" if opening else text, report
