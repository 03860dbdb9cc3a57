"""Starts real servers on loopback, each in a folder of its own, with the project's own configs."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
from langgraph_sdk import get_sync_client

ROOT = Path(__file__).parents[2]
# One name starts with the other, as a careless match on a namespace's prefix would miss.
KEYS = {"ann": "key-of-ann-0123456789", "anna": "key-of-anna-0123456789"}
WITH_KEYS = {"REDRAFT_API_KEYS": ",".join(f"{user}={key}" for user, key in KEYS.items())}
MAX_ITERATIONS, MAX_TOKENS, MAX_CHARS = 4, 1000, 20_000
PATIENCE = 180


class Server:
    def __init__(self, command, folder, environment, health):
        self.folder, self.health, port = folder, health, free_port()
        self.url, self.log = f"http://127.0.0.1:{port}", folder / f"{port}.log"
        # Nothing else is inherited, so no server sees the developer's keys.
        inherited = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "--host", "127.0.0.1", "--port", str(port)],
                cwd=folder,
                env=inherited | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(self.url + self.health, trust_env=False).is_success
        return False

    def ready(self):
        until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, self.log.read_text()[-4000:]
        return self

    def client(self, user="ann"):
        return get_sync_client(url=self.url, api_key=KEYS[user], timeout=PATIENCE)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def started(command, folder, environment, health):
    server = Server(command, folder, environment, health)
    try:
        yield server
    finally:
        server.kill()


def langgraph_dev(config, folder, environment):
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--config", config, "--no-browser", "--no-reload"]
    offline = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
    offline["PYTHONPATH"] = str(ROOT)  # This checkout, whichever one is installed.
    quick = {"LOG_JSON": "true", "CRON_SCHEDULER_SLEEP_TIME": "1"}  # Drawing a traceback in colour takes seconds.
    return started(command, folder, offline | quick | environment, "/ok")


def checkout(folder):
    """The project without the developer's `.env` and threads, and two databases, of which one is offered."""
    (folder / "redraft").symlink_to(ROOT / "redraft")
    for config in ROOT.glob("langgraph*.json"):
        (folder / config.name).write_text(config.read_text())
    for name, item in (("shop", "kettle"), ("private", "not-for-callers")):
        with closing(sqlite3.connect(folder / f"{name}.db")) as database:
            database.executescript(f"CREATE TABLE items (name TEXT); INSERT INTO items VALUES ('{item}')")
    return folder


def operator_settings(folder, provider):
    return {
        "OPENAI_BASE_URL": f"{provider.url}/v1",
        "REDRAFT_HOME": str(folder / "home"),
        "REDRAFT_MODEL": "openai:usual",
        "REDRAFT_MODELS": "careful=openai:large",
        "REDRAFT_DATABASES": f"shop={folder / 'shop.db'}",
        "REDRAFT_MAX_ITERATIONS": str(MAX_ITERATIONS),
        "REDRAFT_MAX_TOKEN_BUDGET": str(MAX_TOKENS),
        "REDRAFT_MAX_INPUT_CHARS": str(MAX_CHARS),
    }


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def until(condition, seconds=PATIENCE, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s"
        time.sleep(pause)
    return value
