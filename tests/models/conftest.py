import pytest

from redraft.runtime import retries


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(retries, "BACKOFF", lambda state: 0)
