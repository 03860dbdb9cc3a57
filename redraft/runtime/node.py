"""A node's one way to reach the world. Whatever goes through it is timed, counted and bounded."""

from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from functools import partial, update_wrapper
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import merge_configs
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import get_runtime

from redraft.models import replies
from redraft.models.request import Reply, Request
from redraft.models.role import ResolvedRole
from redraft.prompts import transcript
from redraft.runtime.budget import Budget, Stopped
from redraft.runtime.config import LoopConfig
from redraft.runtime.retries import Retries
from redraft.runtime.waiting import Awaiting, Blocking, Expired, finish
from redraft.state.overflow import with_all_iterations, with_overflow
from redraft.state.report import Report, no_usage
from redraft.state.run import LoopState, Run, Update
from redraft.state.settings import callers_context

T = TypeVar("T")
NodeFunction = Callable[[Any, "NodeContext"], Coroutine[Any, Any, Update]]

_SHARED_BUDGETS: WeakValueDictionary[tuple[str, str], Budget] = WeakValueDictionary()
"""Subgraphs that run side by side cannot see each other's spending in the state, so they keep one account here."""


@dataclass(frozen=True)
class Outer:
    """The context of a loop that runs inside another: it takes the outer's settings and spends its budget."""

    run: Run
    budget: Budget
    emit: Callable[..., None]
    attachments: list[transcript.Block]
    context: Any


class NodeContext:
    def __init__(self, loop: LoopConfig, state: LoopState, wait: Blocking | Awaiting) -> None:
        self.loop = loop
        self.runtime = get_runtime()
        self.outer = context if isinstance(context := cast(object, self.runtime.context), Outer) else None
        self._wait = wait
        self._state = state

    def open_budget(self, run: Run, *, anew: bool = False) -> None:
        self._run = run
        before = no_usage() if anew else self._state["usage"]
        self.budget = Budget(self.loop.held(run["settings"]), before, self.outer.budget if self.outer else None)

    def emit(self, event: str, **fields: Any) -> None:
        """Report progress on the `custom` stream."""
        fields = {"iteration": self._state.get("iteration"), **fields}
        if self.outer:
            self.outer.emit("inner", step={"event": event, **fields})
        else:
            self.runtime.stream_writer({"event": event, "run_id": self._run["id"], **fields})

    async def call(self, function: Callable[[], Any]) -> Any:
        """Run a function that may block or be async, for as long as the time budget allows."""
        if (left := self.budget.seconds_left()) == 0:
            raise Stopped("time_budget")
        try:
            return await self._wait.call(function, left)
        except Expired:
            raise Stopped("time_budget") from None

    async def unmetered(self, function: Callable[[], Any], timeout: float | None = None) -> Any:
        """Run a function that may block, whatever is left of the budget."""
        return await self._wait.call(function, timeout)

    async def ask(self, role: str, speaker: ResolvedRole, request: Request) -> Reply:
        """One reply, after bounded retries. Raises `Stopped` when there will be none."""
        if role != "router":
            request = replace(request, attachments=self._attachments(), context=self._callers_context())
        retries = Retries(role, speaker.model, self.budget, self._wait.sleep)
        return await retries.run(partial(self._attempt, role, speaker, request))

    async def gather(self, work: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
        return [await work[0]] if len(work) == 1 else await self._wait.gather(work)

    async def run_inner(
        self, graph: Runnable[Any, Any], inputs: Any, part: int | None = None, **settings: Any
    ) -> Report:
        """Run a subgraph's loop on this run's budget, with its models and settings but for those given."""
        inner = {**self._run["settings"], "escalate": False, "ship_first": False, **settings}
        assert self.runtime.execution_info
        together = (self._run["id"], self.runtime.execution_info.checkpoint_id)
        budget = _SHARED_BUDGETS.setdefault(together, Budget(self.budget.settings, self._state["usage"]))
        run = cast(Run, {**self._run, "settings": inner})
        context = Outer(run, budget, partial(self.emit, part=part), self._attachments(), self._callers_context())
        config = merge_configs(get_config(), {"recursion_limit": 1000})
        report: Report = (await self._wait.invoke(graph, inputs, None, config=config, context=context))["reflection"]
        self.budget.settle(report["usage"])
        return report

    def _attachments(self) -> list[transcript.Block]:
        return self.outer.attachments if self.outer else transcript.attachments(self._state.get("messages", []))

    def _callers_context(self) -> Any:
        return self.outer.context if self.outer else callers_context(self.runtime.context)

    async def _attempt(self, role: str, speaker: ResolvedRole, request: Request) -> Reply:
        model = speaker.model
        if not model.loaded:
            with self.budget.paused():
                await self.unmetered(model.load)
        limit, left = self._run["settings"]["call_timeout"] or model.timeout, self.budget.seconds_left()
        timeout = limit if left is None else min(limit, left)
        if self._run["settings"]["max_iterations"] == 1:  # To write to a cache costs extra, and nothing would read it.
            request = replace(request, opening="")
        call = model.call(replace(request, timeout=timeout + 1), speaker.temperature)
        try:
            result = await self._wait.invoke(call.runnable, call.input, timeout, config=self._config(role, request))
        except Exception as error:
            if not (result := replies.message_in(error)):
                self.budget.charge({**no_usage(), "calls": 1})
                if not isinstance(error, Expired):
                    raise
                if left is not None and left <= limit:
                    raise Stopped("time_budget") from None
                raise Expired(f"{limit:g} s") from None
        reply = call.read(result)
        self.budget.charge(reply.usage)
        # A lone surrogate would stop the checkpointer, and so lose the run.
        return replace(reply, text=reply.text.encode(errors="replace").decode())

    def _config(self, role: str, request: Request) -> RunnableConfig:
        number = self._state["iteration"]
        return merge_configs(
            get_config(),
            {
                "run_name": f"{role}, lap {number}",
                "tags": [] if request.stream else [TAG_NOSTREAM],
                "metadata": {"role": role, "iteration": number, "lap": number},
            },
        )


class Node(Runnable[Any, Update]):
    """Gives a node function its `NodeContext`, and adds what it spent to the update."""

    def __init__(self, function: NodeFunction, loop: LoopConfig, *, opens_run: bool = False) -> None:
        self.name = function.__name__
        self._function = function
        self.loop = loop
        self._opens_run = opens_run

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return finish(self._run(input, Blocking()))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Update:
        return await self._run(input, Awaiting())

    async def _run(self, stored: LoopState, wait: Blocking | Awaiting) -> Update:
        state = with_all_iterations(stored)
        node = NodeContext(self.loop, state, wait)
        if not self._opens_run:
            node.open_budget(state["run"])
        update = await self._function(state, node)
        return with_overflow({"usage": node.budget.update(), **update}, stored)


class SubgraphNode(RunnableLambda[Any, Update]):
    """A node whose function runs `graph`. It declares that, so that Studio draws the subgraph and its state."""

    def __init__(self, function: Callable[..., Any], loop: LoopConfig, graph: Runnable[Any, Any]) -> None:
        node = Node(update_wrapper(partial(function, graph=graph), function), loop)
        super().__init__(node.invoke, node.ainvoke, name=node.name)
        self.deps = [graph]
