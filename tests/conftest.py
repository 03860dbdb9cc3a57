import os
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests.provider_server import ProviderServer

# Read when LangGraph is imported: anything but plain values in a checkpoint is then an error.
os.environ["LANGGRAPH_STRICT_MSGPACK"] = "true"

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

PRIVATE = (
    "REDRAFT_",
    "OPENAI_",
    "GOOGLE_",
    "GEMINI_",
    "ANTHROPIC_",
    "OLLAMA_",
    "AZURE_",
    "AWS_",
    "LANGSMITH_",
    "LANGCHAIN_",
)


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


@pytest.fixture
def redraft(provider, tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, in a scratch folder, against the loopback provider."""
    from redraft.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REDRAFT_MODEL", "openai:test")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["redraft", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return SimpleNamespace(code=stop.value.code or 0, **dict(zip(("out", "err"), capsys.readouterr(), strict=True)))

    return run
