"""Time an iteration with an instant model, for each library. A run is a draft that fails and a revision that passes.

python -m benchmarks.race.iterations
"""

import asyncio
import logging

import dspy
from deepagents import RubricMiddleware
from dspy.utils.dummies import DummyLM
from langchain.agents import create_agent
from langchain_core.messages import AIMessage

from benchmarks import overhead
from redraft.testing import ScriptedModel


class Refine:
    def __init__(self):
        self._program = dspy.Refine(dspy.Predict("task -> answer"), 3, self._reward, threshold=1.0)

    def _reward(self, arguments, prediction):
        return float("revised" in prediction.answer)

    async def ainvoke(self, inputs):
        task = inputs["task"]
        advice = {"discussion": "Flat.", "advice": {"self": "Revise."}}
        with dspy.context(lm=DummyLM([{"answer": f"first {task}"}, advice, {"answer": f"revised {task}"}])):
            return {"reflection": {"output": self._program(task=task).answer}}


class Rubric:
    def __init__(self):
        grader = RubricMiddleware(model=ScriptedModel([self._grade]))
        self._agent = create_agent(overhead.models(0)[0], system_prompt="Write.", middleware=[grader])

    def _grade(self, request):
        passed = "revised " in request[-1].text
        criterion = {"name": "Lively", "passed": passed} | ({} if passed else {"gap": "Flat."})
        verdict = {"result": "satisfied" if passed else "needs_revision", "explanation": ".", "criteria": [criterion]}
        return AIMessage("", tool_calls=[{"name": "GraderResponse", "args": verdict, "id": "1"}])

    async def ainvoke(self, inputs):
        state = await self._agent.ainvoke({"messages": [("user", inputs["task"])], "rubric": "- Lively"})
        return {"reflection": {"output": state["messages"][-1].text}}


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # Refine warns on every iteration, and printing is not its work.
    loops = {
        "bare": overhead.bare_graph(0),
        "redraft": overhead.redraft_graph(0),
        "refine": Refine(),
        "rubric": Rubric(),
    }
    times = asyncio.run(overhead.seconds_an_iteration(list(loops.values())))
    for name, seconds in zip(loops, times, strict=True):
        print(f"{name}: {seconds * 1000:.1f} ms, {seconds / times[0]:.2f} times")
