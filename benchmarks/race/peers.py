"""DSPy's Refine and deepagents' RubricMiddleware. They write their own prompts, so they have their own first drafts.

Their prompts alone are longer than the cap on tokens, so they are held to a number of attempts instead.
"""

import os
from contextlib import suppress
from itertools import count

import dspy
from deepagents import RubricMiddleware
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler

from benchmarks.race.heat import Entry, Spent
from benchmarks.race.tool_calls import ChatWithToolCalls
from redraft.models.local import engine

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "true"  # Or DSPy tries to download a price list.

ATTEMPTS = 2
CALLS = 10
"""A grader may call its tool for ever."""
REPLY_TOKENS = 768
RUBRIC = "- The answer does what the task asks.\n- The tool run_checks reports no fault in it."


# Refine puts the source of the module's class in its prompt, and that of a bare `Predict` is thousands of tokens.
class Answer(dspy.Module):
    def __init__(self, brief):
        self.answer = dspy.Predict(dspy.Signature("task -> answer", brief))

    def forward(self, task):
        return self.answer(task=task)


def refine(heat, running):
    class Metered(dspy.LM):
        def __call__(self, *arguments, **options):
            response = super().__call__(*arguments, **options)
            heat.charge(response.usage.total_tokens)
            return response

    # Kept here, because Refine loses its best attempt when it gives up on errors.
    attempts = {}

    def reward(arguments, prediction):
        """The share of the objective checks that the answer passes."""
        draft = heat.draft_in(prediction.answer)
        checks = heat.check(draft)["checks"]
        attempts[draft] = sum(check["outcome"] == "passed" for check in checks) / len(checks)
        return attempts[draft]

    brief, request = (turn["content"] for turn in heat.prompt)
    lm = Metered(
        f"openai/{running.model}",
        model_type="chat",
        api_base=running.url,
        api_key=running.key,
        max_tokens=REPLY_TOKENS,
        cache=False,
    )
    program = dspy.Refine(Answer(brief), ATTEMPTS, reward, threshold=1.0)
    with dspy.context(lm=lm), suppress(dspy.DSPyError):
        program(task=request)
    best = max(attempts, key=attempts.get, default="")
    return Entry(best, attempts.get(best) == 1, f"{len(attempts)} attempts parsed")


def rubric(heat, running):
    """On a plain agent, since the prompt and tools of `create_deep_agent` would only add tokens."""
    drafts, calls = [], count(1)

    class Meter(BaseCallbackHandler):
        raise_error = True

        def on_chat_model_start(self, *arguments, **options):
            if next(calls) > CALLS:
                raise Spent

        def on_llm_end(self, response, **options):
            heat.charge(response.generations[0][0].message.usage_metadata["total_tokens"])

    def run_checks(answer: str) -> str:
        """Run the objective checks on an answer, and list its faults."""
        return "\n".join(f["issue"] for f in heat.check(heat.draft_in(answer))["findings"]) or "No fault."

    brief, request = (turn["content"] for turn in heat.prompt)
    model = ChatWithToolCalls(
        model=running.model,
        base_url=running.url,
        api_key=running.key,
        temperature=0,
        max_tokens=REPLY_TOKENS,
        callbacks=[Meter()],
    )
    gradings = []
    grader = RubricMiddleware(model=model, tools=[run_checks], max_iterations=ATTEMPTS, on_evaluation=gradings.append)
    agent = create_agent(model, system_prompt=brief, middleware=[grader])
    with suppress(Spent):
        for state in agent.stream({"messages": [("user", request)], "rubric": RUBRIC}, stream_mode="values"):
            drafts = [message.text for message in state["messages"] if message.type == "ai"]
    results = [grading["result"] for grading in gradings]
    return Entry(heat.draft_in(drafts[-1]), results[-1:] == ["satisfied"], " ".join(results))


def on_engine(contestant, spec):
    running = engine.start(spec.removeprefix("local").removeprefix(":"))
    return lambda heat: contestant(heat, running)
