"""Every graph, as `langgraph.json` serves it."""

from collections.abc import Callable
from typing import Any

import redraft
from redraft.graphs.frame import Graph
from redraft.server import environment
from redraft.server.guard import guarded


def _served(factory: Callable[..., Graph], **own: Any) -> Graph:
    options = environment.options()
    return guarded(factory(**own, **options), options["max_input_chars"])


reflect = _served(redraft.create_reflection_graph)
code = _served(redraft.create_code_graph)
sql = _served(redraft.create_sql_graph, database=environment.databases())
marketing = _served(redraft.create_marketing_graph)
summary = _served(redraft.create_summary_graph)
factcheck = _served(redraft.create_factcheck_graph)
extract = _served(redraft.create_extract_graph)
plan = _served(redraft.create_plan_graph)
reason = _served(redraft.create_reason_graph)
chat = _served(redraft.create_chat_graph)
