import os

import pytest

from tests.provider_server import ProviderServer

# Read when LangGraph is imported: anything but plain values in a checkpoint is then an error.
os.environ["LANGGRAPH_STRICT_MSGPACK"] = "true"

PRIVATE = ("REDRAFT_", "OPENAI_", "GOOGLE_", "GEMINI_", "ANTHROPIC_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees the developer's keys, settings or stored runs."""
    for name in [name for name in os.environ if name.startswith(PRIVATE)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path / "redraft-home"))


@pytest.fixture
def provider(monkeypatch):
    """A loopback server that every provider's client is pointed at. Set its `script`."""
    with ProviderServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server
