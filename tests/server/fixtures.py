"""Fixtures that need only a `server`, so that the same tests drive `langgraph dev` and Aegra."""

import pytest

from tests.provider_server import ProviderServer


@pytest.fixture(scope="session")
def provider():
    with ProviderServer("") as server:
        yield server


@pytest.fixture
def script(provider):
    """Sets the model's replies, and gives the list of the requests that it then gets."""

    def play(*replies):
        provider.script, provider.requests = list(replies), []
        return provider.requests

    return play


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client


@pytest.fixture
def thread(client):
    return client.threads.create()["thread_id"]
