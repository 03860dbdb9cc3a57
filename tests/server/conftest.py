import threading

import pytest

from tests.server.fixtures import client, provider, script, thread  # noqa: F401
from tests.server.langsmith_stand_in import LangSmith
from tests.server.servers import WITH_KEYS, checkout, langgraph_dev, operator_settings


@pytest.fixture(scope="session")
def langsmith():
    with LangSmith() as stand_in:
        threading.Thread(target=stand_in.serve_forever, daemon=True).start()
        yield stand_in
        stand_in.shutdown()


@pytest.fixture(scope="session")
def server(tmp_path_factory, provider, langsmith):  # noqa: F811
    """As `make serve` starts it."""
    folder = checkout(tmp_path_factory.mktemp("dev"))
    with langgraph_dev("langgraph.json", folder, operator_settings(folder, provider) | langsmith.environment()) as dev:
        yield dev.ready()


@pytest.fixture(scope="session")
def start_deployed(tmp_path_factory, provider):  # noqa: F811
    def start(environment):
        folder = checkout(tmp_path_factory.mktemp("deployed"))
        return langgraph_dev("langgraph.deploy.json", folder, operator_settings(folder, provider) | environment)

    return start


@pytest.fixture(scope="session")
def deployed(start_deployed):
    with start_deployed(WITH_KEYS) as server:
        yield server.ready()
