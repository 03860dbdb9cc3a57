"""One request to one chat model, put more plainly if its server refuses tools or a schema."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig

from redraft.models import failures, replies
from redraft.models.client import Client, Form
from redraft.models.request import Request

_REFUSAL_OF = {
    "tools": re.compile(r"tool|function", re.IGNORECASE),
    "schema": re.compile(
        r"schema|(response|output).?(format|config)|structured|json mode|grammar|tool|function", re.IGNORECASE
    ),
}


class Exchange(Runnable[Any, Any]):
    """It stands where the model stood inside the user's wrappers, and adds no step to a trace."""

    def __init__(
        self,
        client: Client,
        request: Request,
        temperature: float | None,
        bound: Mapping[str, Any],
        on_start: Callable[["Exchange"], None],
    ) -> None:
        self.client, self.name = client, client.chat.get_name()
        self.form: Form = "plain"
        self._request, self._temperature, self.bound, self._on_start = request, temperature, bound, on_start
        self._refused: list[Form] = []

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        for runnable, messages in self._ways():
            with self._passing_over_refusal():
                return self.client.answered(runnable.invoke(messages, config, **kwargs))
        raise AssertionError("A plain request is never passed over.")

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        for runnable, messages in self._ways():
            with self._passing_over_refusal():
                return self.client.answered(await runnable.ainvoke(messages, config, **kwargs))
        raise AssertionError("A plain request is never passed over.")

    def _ways(self) -> Iterator[tuple[Runnable[Any, Any], Any]]:
        self._on_start(self)
        messages = self.client.messages(self._request, self.bound)
        for form, runnable in self.client.forms(self._request, self._temperature, self.bound):
            self.form = form
            yield runnable, messages

    @contextmanager
    def _passing_over_refusal(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            names_it = self.form != "plain" and _REFUSAL_OF[self.form].search(failures.one_line(error))
            failure = failures.classify(error)
            if not names_it or failure.kind == "throttled" or replies.message_in(error):
                raise
            if not failure.transient:
                self._refused.append(self.form)
        else:
            # Only now is it known that the form was the cause. One that has ever worked is not given up.
            for form in self._refused:
                self.client.takes.setdefault(form, False)
            self.client.takes[self.form] = True
