"""Hands an unverified result to a person, who accepts it, edits it or gives guidance."""

from typing import Annotated, Any, Literal

from langgraph.types import interrupt
from pydantic import BaseModel, Field, StringConstraints, model_validator

from redraft.errors import InputError
from redraft.runtime.node import NodeContext
from redraft.runtime.reporting import build_report
from redraft.state.run import LoopState, Update
from redraft.state.validation import validated

Text = Annotated[str, StringConstraints(pattern=r"\S")]


class Decision(BaseModel):
    action: Literal["accept", "edit", "guide"]
    draft: Text | None = None
    guidance: Text | None = None
    iterations: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _complete(self) -> "Decision":
        needed = {"edit": "draft", "guide": "guidance"}.get(self.action)
        if needed and getattr(self, needed) is None:
            raise ValueError(f"The action {self.action} needs the key {needed}")
        return self


async def escalate(state: LoopState, node: NodeContext) -> Update:
    decision = _decision(state, node)
    node.emit("escalate", action=decision.action)
    number, allowed = len(state["iterations"]) + 1, state["run"]["settings"]["max_iterations"]
    if decision.action == "accept":
        return {"halt": {"reason": "human", "error": None}}
    resumed = {"halt": None, "stall": None, "iteration": number}
    if decision.action == "edit":
        return {**resumed, "move": {"origin": "edited", "draft": decision.draft}, "last_iteration": number}
    return {
        **resumed,
        "move": {"origin": "revision", "draft": None},
        "guidance": [*state["guidance"], decision.guidance],
        "last_iteration": number - 1 + min(decision.iterations or allowed, allowed),
    }


def _decision(state: LoopState, node: NodeContext) -> Decision:
    """An answer that cannot be used is asked for again: an error here would strand the draft."""
    assert state["halt"]
    spent = node.budget.spent()
    actions = ["accept", *(["edit"] if spent != "time_budget" else []), *([] if spent else ["guide"])]
    question: dict[str, Any] = {
        "report": build_report(state, node.loop, state["halt"], node.budget.total()),
        "actions": actions,
    }
    while True:
        answer = interrupt(question)
        try:
            decision = validated(Decision, {"action": answer} if isinstance(answer, str) else answer)
            if decision.action not in actions:
                raise InputError(f"The {spent} is spent. Choose among: {', '.join(actions)}.")
            if len(decision.draft or decision.guidance or "") > state["run"]["settings"]["max_input_chars"]:
                raise InputError("That text is over this graph's limit on input. Shorten it.")
            return decision
        except InputError as error:
            question = {**question, "error": str(error)}
