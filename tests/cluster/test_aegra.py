"""All that holds on `langgraph dev` holds on Aegra."""

from tests.server.test_callers import *  # noqa: F403
from tests.server.test_graphs import *  # noqa: F403
from tests.server.test_memory import *  # noqa: F403
from tests.server.test_privacy import *  # noqa: F403
from tests.server.test_runs import *  # noqa: F403
