"""The same scripted agent under Redraft's middleware and under deepagents' `RubricMiddleware`.

The models are scripted, so this compares what each loop does, not the quality of any answer.

python -m benchmarks.race.agents
"""

import logging
import statistics
import time
import warnings
from dataclasses import dataclass, field

from deepagents import RubricMiddleware
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from redraft import ReflectionMiddleware
from redraft.testing import ScriptedModel, verdict

CRITERIA = ["It agrees with the order.", "It is polite."]
ASK = {"messages": [("user", "What refund is due?")], "rubric": "\n".join(f"- {each}" for each in CRITERIA)}
THREAD = {"configurable": {"thread_id": "1"}}
ITERATIONS, ROUNDS = 2, 300


class Refund(BaseModel):
    amount: int


def find_order() -> str:
    """Gives the order."""
    return "A refund of $50 is due."


def calling(name, **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"{name}{args}"}])


@dataclass
class Scenario:
    replies: list
    rulings: list
    """For each call of the critic, how many criteria fail, or the error that it raises."""
    options: dict = field(default_factory=dict)
    approval: bool = False


SKIPS_A_TOOL = ["Perhaps $80.", calling("find_order"), "It is $50."]
SCENARIOS = {
    "a skipped tool": Scenario(SKIPS_A_TOOL, [1, 0]),
    "a typed answer": Scenario(
        [calling("Refund", amount=80), calling("Refund", amount=50)], [1, 0], {"response_format": ToolStrategy(Refund)}
    ),
    "a failing critic": Scenario(["It is $50."], [OSError("The critic is down.")]),
    "a worse revision": Scenario(["It is $50, so there.", "It is $80, so there."], [1, 2]),
    "an approval in mid-run": Scenario(SKIPS_A_TOOL, [1, 0], approval=True),
}


def redraft(rulings):
    def said(failed):
        return verdict({n + 1: f"Fault {n}." for n in range(failed)}, score=1 - failed / len(CRITERIA))

    critic = ScriptedModel([each if isinstance(each, Exception) else said(each) for each in rulings])
    options = {"criteria": CRITERIA, "max_iterations": ITERATIONS, "on_unverified": "plain"}
    return ReflectionMiddleware(reenter=True, critic=critic, **options), critic


def rubric(rulings):
    def said(failed):
        criteria = [
            {"name": name, "passed": n >= failed} | ({"gap": f"Fault {n}."} if n < failed else {})
            for n, name in enumerate(CRITERIA)
        ]
        result = "needs_revision" if failed else "satisfied"
        return calling("GraderResponse", result=result, explanation=".", criteria=criteria)

    critic = ScriptedModel([each if isinstance(each, Exception) else said(each) for each in rulings])
    return RubricMiddleware(model=critic, max_iterations=ITERATIONS), critic


def play(scenario, side):
    (middleware, critic), model = side(scenario.rulings), ScriptedModel(scenario.replies)
    others = [HumanInTheLoopMiddleware({"find_order": True})] if scenario.approval else []
    agent = create_agent(
        model, [find_order], middleware=[middleware, *others], checkpointer=InMemorySaver(), **scenario.options
    )
    state = agent.invoke(ASK, THREAD)
    if "__interrupt__" in state:
        state = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    kept = agent.get_state(THREAD).values
    return {
        "answer": state.get("structured_response") or state["messages"][-1].text,
        "status": kept.get("_rubric_status") or kept["reflection"]["status"],
        "status is returned": bool({"_rubric_status", "reflection"} & state.keys()),
        "agent calls": len(model.requests),
        "critic calls": len(critic.requests),
        "messages": len(state["messages"]),
    }


def seconds_a_passing_answer():
    """The two take turns, so that both meet the same load."""
    agents = [create_agent(ScriptedModel(["It is $50."]), middleware=[side([0])[0]]) for side in (redraft, rubric)]
    times = [[], []]
    for _ in range(ROUNDS):
        for agent, own in zip(agents, times, strict=True):
            start = time.perf_counter()
            agent.invoke(ASK)
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    for name, scenario in SCENARIOS.items():
        for side in (redraft, rubric):
            print(f"{name}, {side.__name__}: {play(scenario, side)}")
    ours, theirs = seconds_a_passing_answer()
    print(f"A passing answer: {ours * 1000:.1f} ms against {theirs * 1000:.1f} ms, {ours / theirs:.2f} times")
