"""PostgreSQL, Redis and Aegra on loopback. Nothing is collected unless `make cluster-test` sets AEGRA."""

import os
import shutil
import socket
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.graphs.sql.conftest import postgres  # noqa: F401
from tests.server.fixtures import client, provider, script, thread  # noqa: F401
from tests.server.servers import WITH_KEYS, checkout, free_port, operator_settings, started, until

AEGRA = os.environ.get("AEGRA")
collect_ignore_glob = [] if AEGRA else ["test_*.py"]

QUICK_RECOVERY = {"LEASE_DURATION_SECONDS": "10", "HEARTBEAT_INTERVAL_SECONDS": "3", "REAPER_INTERVAL_SECONDS": "3"}
QUICK_CRONS = {"CRON_ALLOW_SECONDS_SCHEDULE": "true", "CRON_POLL_INTERVAL_SECONDS": "2"}
# By default two workers may want every one of PostgreSQL's 100 connections.
SMALL_POOLS = {"SQLALCHEMY_POOL_SIZE": "10", "SQLALCHEMY_MAX_OVERFLOW": "5", "LANGGRAPH_MAX_POOL_SIZE": "10"}


@pytest.fixture(scope="session", autouse=True)
def programs():
    """A cluster test that skipped would look like one that passed."""
    has_postgres = any(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or shutil.which("initdb")
    assert has_postgres and shutil.which("redis-server"), "Install the postgresql and redis-server packages."


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path_factory.mktemp("redis"), stdout=subprocess.DEVNULL) as process:
        try:
            until(listening, 30)
            yield f"redis://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="session")
def new_cluster(tmp_path_factory, postgres, redis, provider):  # noqa: F811
    """Makes a database and a queue, and gives the function that starts a worker on them."""

    def make():
        name, folder = f"aegra_{uuid.uuid4().hex}", checkout(tmp_path_factory.mktemp("aegra"))
        postgres.execute(f"CREATE DATABASE {name}")
        shared = {
            "DATABASE_URL": postgres.url("postgres").removesuffix("postgres") + name,
            "REDIS_BROKER_ENABLED": "true",
            "REDIS_URL": redis,
            "WORKER_QUEUE_KEY": name,
            "ENV_MODE": "PRODUCTION",
            **QUICK_RECOVERY,
            **QUICK_CRONS,
            **SMALL_POOLS,
            **operator_settings(folder, provider),
        }
        command = [Path(AEGRA).resolve(), "serve", "--config", "langgraph.deploy.json"]
        return lambda environment: started(command, folder, shared | environment, "/ready")

    return make


@pytest.fixture(scope="session")
def start_deployed(new_cluster):
    return lambda environment: new_cluster()(environment)


@pytest.fixture(scope="module")
def deployed(start_deployed):
    with start_deployed(WITH_KEYS) as server:
        yield server.ready()


@pytest.fixture(scope="module")
def server(deployed):
    return deployed
