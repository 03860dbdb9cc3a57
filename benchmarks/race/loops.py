"""The contestants that need no library. All start from the same greedy first draft."""

from contextlib import suppress
from itertools import count

from benchmarks.race.heat import Entry, Spent
from redraft.decisions.histories import assistant, user

CRITIQUE = (
    "Review your answer against the task. If it is correct, reply with the single word APPROVED. "
    "Otherwise say in one sentence what is wrong."
)
REVISE = "Revise your answer to address that critique."


def single(heat):
    return Entry(heat.draft_in(heat.ask(heat.prompt)), passed=False)


def textbook(heat):
    """One growing history and a sentinel. It returns the last draft."""
    reply = heat.ask(heat.prompt)
    history = list(heat.prompt)
    with suppress(Spent):
        while True:
            history += [assistant(reply), user(CRITIQUE)]
            critique = heat.ask(history, fenced=False)
            if "APPROVED" in critique:
                return Entry(heat.draft_in(reply), passed=True)
            history += [assistant(critique), user(REVISE)]
            reply = heat.ask(history)
    return Entry(heat.draft_in(reply), passed=False)


def resample(heat):
    """The first sample that passes Redraft's checks, or else the first draft."""
    with suppress(Spent):
        for sample in count():
            draft = heat.draft_in(heat.ask(heat.prompt, sample=sample))
            if heat.passes(draft):
                return Entry(draft, passed=True)
    return Entry(heat.first, passed=False)


def redraft(heat, **options):
    graph = heat.task_set.create(heat.model, critic=None, max_iterations=30, token_budget=heat.cap, **options)
    report = graph.invoke(heat.inputs)["reflection"]
    origins = " ".join(iteration["origin"] for iteration in report["iterations"])
    return Entry(report["output"], report["status"] == "verified", f"{report['stop_reason']}: {origins}")
