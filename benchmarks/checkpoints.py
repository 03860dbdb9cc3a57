"""How the bytes that a checkpointer stores grow with the work, on a scripted model.

python -m benchmarks.checkpoints
"""

import sqlite3
from itertools import count

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from redraft import create_chat_graph, create_reflection_graph
from redraft.testing import ScriptedModel, verdict

THREAD = {"configurable": {"thread_id": "1"}}
TURNS = 200


def bytes_in(value):
    if isinstance(value, dict):
        return bytes_in(list(value.values()))
    if isinstance(value, list | tuple):
        return sum(map(bytes_in, value))
    return len(value) if isinstance(value, bytes | str) else 0


def in_memory(work):
    """This saver, like the PostgreSQL one, stores a channel only when it changes."""
    work(saver := InMemorySaver())
    return bytes_in([saver.storage, saver.writes, saver.blobs])


def in_sqlite(work):
    """This saver stores every channel at every step."""
    work(SqliteSaver(db := sqlite3.connect(":memory:", check_same_thread=False)))
    return bytes_in([db.execute(f"SELECT * FROM {table}").fetchall() for table in ("checkpoints", "writes")])


def writer():
    numbers = count()
    return ScriptedModel([lambda request: f"Draft {next(numbers)}. " + "Five words of the draft. " * 30])


def iterations(number):
    def work(saver):
        faults = (verdict({n % 2 + 1: f"The opening has fault {n}."}) for n in count())
        critic = ScriptedModel([lambda request: next(faults)])
        options = {"criteria": ["A.", "B."], "max_iterations": number, "checkpointer": saver}
        report = create_reflection_graph(writer(), critic=critic, **options).invoke({"task": "Write."}, THREAD)
        assert len(report["reflection"]["iterations"]) == number

    return work


def chat(build):
    def work(saver):
        graph = build(saver)
        for turn in range(TURNS):
            graph.invoke({"messages": [("user", f"What about topic {turn}?")]}, THREAD)

    return work


def bare_chat(saver):
    model, graph = writer(), StateGraph(MessagesState)
    graph.add_node("reply", lambda state: {"messages": [model.invoke(state["messages"])]})
    return graph.add_edge(START, "reply").compile(saver)


def our_chat(saver):
    return create_chat_graph(writer(), critic=ScriptedModel([verdict()]), checkpointer=saver)


if __name__ == "__main__":
    for stored in (in_memory, in_sqlite):
        for few in (3, 10):
            little, much = stored(iterations(few)), stored(iterations(few * 10))
            print(f"{stored.__name__}: {few * 10} iterations store {much:,} bytes, {much / little:.1f} times {few}")
        bare, ours = stored(chat(bare_chat)), stored(chat(our_chat))
        print(f"{stored.__name__}: a chat of {TURNS} turns stores {ours:,} bytes, {ours / bare:.2f} times the bare")
