"""Runs the loop's nodes one after another inside a node of an agent, which costs far less than a subgraph."""

from typing import Any, cast

from langgraph.channels import BinaryOperatorAggregate
from langgraph.graph import StateGraph
from langgraph.types import Overwrite

from redraft.graphs.loop import after_critic, after_person, after_producer, onward
from redraft.nodes.checks import checks
from redraft.nodes.compact import compact
from redraft.nodes.count_iteration import count_iteration
from redraft.nodes.critic import critic
from redraft.nodes.detect_stall import detect_stall
from redraft.runtime.config import LoopConfig
from redraft.runtime.node import NodeContext, NodeFunction
from redraft.runtime.waiting import Awaiting, Blocking
from redraft.state.report import no_usage
from redraft.state.run import LoopState, Update

REDUCERS = {
    name: channel.operator
    for name, channel in StateGraph(LoopState).channels.items()
    if isinstance(channel, BinaryOperatorAggregate) and name != "messages"
}
_UNSTORED = ("messages", "steps_left", "reflection", "older_iterations", "task")


class Inline:
    """The loop's state, and the steps that LangGraph would take with it."""

    def __init__(self, loop: LoopConfig, stored: dict[str, Any], wait: Blocking | Awaiting) -> None:
        self.loop, self._wait = loop, wait
        self.state = cast(LoopState, {"usage": no_usage(), **stored, "steps_left": 10_000})

    def stored(self) -> dict[str, Any]:
        """What a later step of the agent needs in order to carry on."""
        return {name: value for name, value in self.state.items() if name not in _UNSTORED}

    def context(self) -> NodeContext:
        node = NodeContext(self.loop, self.state, self._wait)
        if "run" in self.state:
            node.open_budget(self.state["run"])
        return node

    async def run(self, function: NodeFunction) -> None:
        node = self.context()
        update = await function(self.state, node)
        self._apply({"usage": node.budget.update(), **update})

    async def judge(self) -> str:
        """Takes the pending draft as far as the next node that needs the agent or a person, and names that node."""
        if after_producer(self.state) == "finalize":
            return "finalize"
        await self.run(checks)
        await self.run(critic)
        if (following := after_critic(self.state)) != "count_iteration":
            return following
        await self.run(count_iteration)
        await self.run(detect_stall)
        return await self._again(onward(self.state))

    async def after_person(self) -> str:
        return await self._again(after_person(self.state))

    async def _again(self, following: str) -> str:
        if following != "compact":
            return following
        await self.run(compact)
        return "producer"

    def _apply(self, update: Update) -> None:
        state: dict[str, Any] = {**self.state}
        for name, value in update.items():
            if isinstance(value, Overwrite):
                state[name] = value.value
            else:
                state[name] = REDUCERS[name](state[name], value) if name in REDUCERS else value
        self.state = cast(LoopState, state)
