import time
from types import SimpleNamespace

import pytest

from redraft import create_reflection_graph
from redraft.home import home
from redraft.memory import Journal
from redraft.memory.local import LocalStore
from redraft.testing import ScriptedModel


@pytest.fixture
def store():
    store = LocalStore()
    yield store
    store.conn.close()


@pytest.fixture
def journal(store):
    return Journal(store)


@pytest.fixture
def run(store):
    """Runs a task whose first draft has `fault`, if one is given, and whose second passes."""

    def run(task="Write a notice.", fault=None, *, drafts=None, inputs=None, **options):
        model = ScriptedModel(drafts or (["bad", "good"] if fault else ["good"]))
        options = {"critic": None, "store": store, **options}
        graph = create_reflection_graph(model, checks=[lambda draft: fault if "bad" in draft else None], **options)
        return graph.invoke({"task": task, **(inputs or {})})["reflection"]

    return run


@pytest.fixture
def prompt(run):
    """The first request of a run with memory, which is not itself recorded."""

    def prompt(task="Write a notice.", **options):
        seen = []
        run(
            task, drafts=[lambda request: seen.extend(request) or "good"], **{"memory": True, "record": False} | options
        )
        return "\n".join(message.text for message in seen)

    return prompt


@pytest.fixture
def days_ago(monkeypatch):
    """Sets the day on which runs are recorded."""

    def set_clock(days):
        monkeypatch.setattr("redraft.nodes.remember.time", SimpleNamespace(time=lambda: time.time() - days * 86_400))

    return set_clock


@pytest.fixture
def on_disk(store):
    """Every byte that the store has written."""

    return lambda: b"".join(path.read_bytes() for path in home().rglob("*") if path.is_file()).decode(errors="replace")
