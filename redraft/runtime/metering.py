"""Accounts for the model calls that a check or a tool makes on its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables.config import merge_configs, var_child_runnable_config
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM

from redraft.decisions.histories import user
from redraft.models import replies
from redraft.models.request import Request
from redraft.runtime.budget import Budget, Stopped
from redraft.state.report import Usage, add_usage, no_usage


class Meter(BaseCallbackHandler):
    run_inline = True
    raise_error = True

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._usage = no_usage()
        self._prompts: dict[UUID, str] = {}

    def take(self) -> Usage:
        """What was spent since it was last asked."""
        usage, self._usage = self._usage, no_usage()
        return usage

    def on_llm_start(self, serialized: dict[str, Any], prompts: list[str], *, run_id: UUID, **kwargs: Any) -> None:
        if reason := self._budget.spent():
            raise Stopped(reason)
        self._prompts[run_id] = "".join(prompts)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        generation = response.generations[0][0]
        message = generation.message if isinstance(generation, ChatGeneration) else AIMessage(generation.text)
        usage = replies.usage_of(message, Request([user(self._prompts.pop(run_id, ""))]))
        self._usage = add_usage(self._usage, usage)
        self._budget.charge(usage)


@contextmanager
def metered(budget: Budget) -> Iterator[Meter]:
    """Within it, any LangChain model is charged to the budget, and kept out of the caller's `messages` stream."""
    meter = Meter(budget)
    token = var_child_runnable_config.set(merge_configs(get_config(), {"callbacks": [meter], "tags": [TAG_NOSTREAM]}))
    try:
        yield meter
    finally:
        var_child_runnable_config.reset(token)
