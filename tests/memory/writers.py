"""Eight processes record runs in a new store at once. The first is killed inside a write transaction.

Each prints a run's id once the run has returned. They are forked, so that LangGraph is imported once.
"""

import multiprocessing
import os
import signal
import sys

from redraft import create_reflection_graph
from redraft.memory import tallies
from redraft.memory.local import cli_options
from redraft.testing import ScriptedModel

tallies.PAGE_RUNS = 7


def write(runs, doomed, start):
    start.wait()
    options = cli_options()
    model = ScriptedModel(["bad", "good"] * runs)
    check = lambda draft: "Unsigned." if draft == "bad" else None  # noqa: E731
    graph = create_reflection_graph(model, critic=None, checks=[check], memory=True, **options)
    for number in range(runs):
        if doomed and number == runs // 2:
            die_before_committing(options["store"].conn)
        os.write(1, f"{graph.invoke({'task': 'Write.'})['reflection']['run_id']}\n".encode())


def die_before_committing(connection):
    statements = []

    def trace(statement):
        if statement == "COMMIT" and "INSERT" in statements[-1] and ".episodes." in statements[-1]:
            os.kill(os.getpid(), signal.SIGKILL)
        statements.append(statement)

    connection.set_trace_callback(trace)


if __name__ == "__main__":
    fork = multiprocessing.get_context("fork")
    start = fork.Barrier(8)
    writers = [fork.Process(target=write, args=(int(sys.argv[1]), number == 0, start)) for number in range(8)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [-signal.SIGKILL] + [0] * 7
