"""What the loop costs beside a bare LangGraph graph with the same steps and the same model calls.

Each run takes two iterations: draft, failed critique, revision, passed critique. Figures are ratios from one process.
"""

import argparse
import asyncio
import cProfile
import json
import pstats
import time
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from redraft import create_reflection_graph, testing
from redraft.testing import ScriptedModel

ITERATIONS = 2


def verdict(passed):
    return json.dumps({"criteria": [{"id": 1, "passed": passed, "issue": "" if passed else "Flat."}], "score": 1})


def models(latency):
    """Each answers from its request alone, so a run that got another's state would end with the wrong text."""
    producer = ScriptedModel([lambda r: f"{'revised' if len(r) > 2 else 'first'} {r[1].text}"], latency=latency)
    critic = ScriptedModel([lambda r: verdict("revised" in r[-1].text)], latency=latency)
    return producer, critic


def nonempty(draft):
    return None if draft else "Empty."


def redraft_graph(latency):
    producer, critic = models(latency)
    return create_reflection_graph(producer, critic=critic, checks=[nonempty])


class Bare(TypedDict, total=False):
    task: str
    history: list
    draft: str
    fault: str | None
    passed: bool
    iteration: int
    reflection: dict


def bare_graph(latency):
    producer, critic = models(latency)

    async def produce(state):
        reply = await producer.ainvoke([("system", "Write."), ("user", state["task"]), *state["history"]])
        return {"draft": reply.text}

    async def criticise(state):
        reply = await critic.ainvoke([("system", "Judge."), ("user", state["draft"])])
        return {"passed": json.loads(reply.text)["criteria"][0]["passed"]}

    def step(update):
        async def node(state):
            return update(state)

        return node

    async def after_critic(state):
        return "finalize" if state["passed"] else "count_iteration"

    async def after_stall(state):
        return "finalize" if state["iteration"] > 3 else "compact"

    graph = StateGraph(Bare).add_sequence(
        [
            ("prepare", step(lambda state: {"history": [], "iteration": 1})),
            ("producer", produce),
            ("checks", step(lambda state: {"fault": nonempty(state["draft"])})),
            ("critic", criticise),
        ]
    )
    graph.add_node("count_iteration", step(lambda state: {"iteration": state["iteration"] + 1}))
    graph.add_node("detect_stall", step(lambda state: {"passed": False}))
    graph.add_node("compact", step(lambda state: {"history": [("ai", state["draft"]), ("user", "Flat.")]}))
    graph.add_node("finalize", step(lambda state: {"reflection": {"output": state["draft"]}}))
    graph.add_edge(START, "prepare").add_conditional_edges("critic", after_critic)
    graph.add_edge("count_iteration", "detect_stall").add_conditional_edges("detect_stall", after_stall)
    return graph.add_edge("compact", "producer").add_edge("finalize", END).compile()


async def run(graph, number):
    output = (await graph.ainvoke({"task": str(number)}))["reflection"]["output"]
    if output != f"revised {number}":
        raise SystemExit(f"Run {number} ended with {output!r}.")


async def seconds_at_once(graph, runs):
    await run(graph, 0)
    started = time.perf_counter()
    await asyncio.gather(*(run(graph, number) for number in range(runs)))
    return time.perf_counter() - started


async def seconds_an_iteration(graphs, runs=100):
    """The quickest run of each, taken in turns, so that other work on the machine touches neither."""
    quickest = [float("inf")] * len(graphs)
    for number in range(runs):
        for index, graph in enumerate(graphs):
            started = time.perf_counter()
            await run(graph, number)
            quickest[index] = min(quickest[index], time.perf_counter() - started)
    return [seconds / ITERATIONS for seconds in quickest]


def prompt_growth(history):
    """Each role's prompt in iteration 10 over that in iteration 2. Each draft fixes one fault and has another."""
    producer = ScriptedModel([f"Draft {iteration}. " + "Five words of the draft. " * 30 for iteration in range(10)])
    faults = "vague wordy stiff flat long dated rude bland timid loud".split()  # noqa: SIM905
    critic = ScriptedModel([testing.verdict({n % 2 + 1: f"The opening is too {f}."}) for n, f in enumerate(faults)])
    graph = create_reflection_graph(producer, critic=critic, criteria=["A.", "B."], max_iterations=10, history=history)
    graph.invoke({"task": "Write it."})
    sizes = [[sum(len(turn.text) for turn in request) for request in role.requests] for role in (producer, critic)]
    return [iterations[9] / iterations[1] for iterations in sizes]


async def measure(runs):
    for history in ("compact", "full"):
        print(
            "prompt at iteration 10 over iteration 2, {}: producer {:.2f}, critic {:.2f}".format(
                history, *prompt_growth(history)
            )
        )
    bare, ours = await seconds_an_iteration([bare_graph(0), redraft_graph(0)])
    print(
        f"an iteration, instant model: bare {bare * 1000:.1f} ms, Redraft {ours * 1000:.1f} ms, {ours / bare:.2f} times"
    )
    bare, ours = [runs / await seconds_at_once(build(1), runs) for build in (bare_graph, redraft_graph)]
    print(f"{runs} runs at once, 1 s a call: bare {bare:.1f} runs/s, Redraft {ours:.1f}, {ours / bare:.2f} of bare")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--profile", action="store_true", help="show where Redraft's concurrent runs spend their time")
    arguments = parser.parse_args()
    if not arguments.profile:
        return asyncio.run(measure(arguments.runs))
    with cProfile.Profile(time.process_time) as profile:
        asyncio.run(seconds_at_once(redraft_graph(1), arguments.runs))
    pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(60)
    return None


if __name__ == "__main__":
    main()
