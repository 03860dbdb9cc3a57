"""One small shop, in each engine. PostgreSQL and MariaDB are real servers that the tests start and stop."""

import os
import pwd
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from redraft.graphs.sql.checks import probe_query
from redraft.graphs.sql.database import Database

# `refunds` and `tickets` declare no keys.
SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, joined TEXT, referrer INTEGER);
CREATE TABLE products (id INTEGER PRIMARY KEY, sku TEXT, list_price INTEGER, shelf TEXT);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), shipping INTEGER, status TEXT,
  placed TIMESTAMP);
CREATE TABLE lines (
  order_id INTEGER REFERENCES orders (id), product_id INTEGER REFERENCES products (id), quantity INTEGER,
  PRIMARY KEY (order_id, product_id));
CREATE TABLE refunds (sale INTEGER, amount INTEGER);
CREATE TABLE tickets (customer_id INTEGER, action TEXT);
CREATE TABLE settings (tax INTEGER);
CREATE VIEW paid AS SELECT id, customer_id, shipping FROM orders WHERE status = 'paid';
INSERT INTO customers VALUES (1, 'Ada', 'France', '2023-01-15', NULL), (2, 'Bo', 'France', '2023-06-20', 1),
  (3, 'Cy', 'New Zealand', '2024-02-25', 1), (4, 'Di', 'Österreich ', '2024-03-04', NULL);
INSERT INTO products VALUES (1, 'SKU-123', 10, '9'), (2, 'SKU-200', 25, '10'), (3, 'SKU-300', 25, '11');
INSERT INTO orders VALUES (1, 1, 5, 'paid', '2024-03-01 09:30:00'), (2, 1, 7, 'paid', '2024-03-02 10:00:00'),
  (3, 2, 5, 'open', '2024-04-05 11:00:00'), (4, 3, 9, 'paid', '2024-04-06 12:00:00');
INSERT INTO lines VALUES (1, 1, 2), (1, 2, 1), (2, 1, 3), (3, 2, 1), (3, 3, 4), (4, 1, 1);
INSERT INTO refunds VALUES (1, 300), (1, 400), (4, 500), (NULL, 600);
INSERT INTO tickets VALUES (1, 'delete'), (1, 'ask'), (2, 'ask');
INSERT INTO settings VALUES (20);
"""


class Server:
    password = "s3cret-Pw"

    def __init__(self, port, folder):
        self.port, self.folder = port, folder

    def url(self, user="analyst", password=password):
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/postgres"

    def execute(self, sql):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None


class MariaDB(Server):
    def url(self, user="analyst", password=Server.password):
        return f"mysql://{user}:{password}@127.0.0.1:{self.port}/shop"


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@pytest.fixture(scope="session")
def mariadb():
    pymysql = pytest.importorskip("pymysql", reason="MariaDB tests need the 'mysql' extra")
    path = f"{os.environ['PATH']}:/usr/sbin"
    program, install = (shutil.which(name, path=path) for name in ("mariadbd", "mariadb-install-db"))
    if not (program and install):
        pytest.skip("MariaDB tests need its server programs: install the mariadb-server-core package")
    server = MariaDB(free_port(), Path(tempfile.mkdtemp(prefix="redraft-maria-")))
    account = f"'127.0.0.1' IDENTIFIED BY '{Server.password}'"
    (server.folder / "init.sql").write_text(
        f"CREATE DATABASE shop CHARACTER SET utf8mb4;\nUSE shop;\nSET NAMES utf8mb4;\n{SHOP}".replace(
            " lines ", " `lines` "
        )
        + "CREATE TABLE moods (mood ENUM('glad', 'it''s fine'));\n"
        + f"GRANT ALL ON shop.* TO analyst@{account};\nGRANT ALL ON *.* TO boss@{account};\n"
    )
    options = ["--no-defaults", f"--datadir={server.folder}/data", "--innodb-log-file-size=4M", "--skip-name-resolve"]
    options += ["--user=root"] * (os.geteuid() == 0)
    subprocess.run([install, *options, "--skip-test-db"], check=True, capture_output=True)
    options += [f"--port={server.port}", "--bind-address=127.0.0.1", f"--socket={server.folder}/socket"]
    process = subprocess.Popen([program, *options, f"--init-file={server.folder}/init.sql"], stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with suppress(pymysql.Error):
                pymysql.connect(host="127.0.0.1", port=server.port, user="analyst", password=Server.password).close()
                break
            time.sleep(0.1)
        yield server
    finally:
        process.kill()
        process.wait()
        shutil.rmtree(server.folder)


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="PostgreSQL tests need the 'postgres' extra")
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    if not found:
        pytest.skip("PostgreSQL tests need its server programs (initdb): install the postgresql package")
    folder = Path(tempfile.mkdtemp(prefix="redraft-pg-"))
    (folder / "password").write_text(Server.password)
    user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None  # The server refuses to run as root.
    if user:
        os.chown(folder, user, -1)
        os.chown(folder / "password", user, -1)

    def call(program, *arguments):
        command = [Path(found).resolve().with_name(program), "-D", folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    server = Server(free_port(), folder)
    call("initdb", "-U", "postgres", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N")
    options = f"-p {server.port} -h 127.0.0.1 -k '' -F"
    call("pg_ctl", "-o", options, "-l", "log", "-w", "start")
    try:
        server.execute(SHOP)
        server.execute(
            f"CREATE ROLE analyst LOGIN PASSWORD '{Server.password}';"
            "GRANT ALL ON ALL TABLES IN SCHEMA public TO analyst; GRANT ALL ON SCHEMA public TO analyst"
        )
        yield server
    finally:
        call("pg_ctl", "-m", "immediate", "-w", "stop")
        shutil.rmtree(folder)


@pytest.fixture(scope="session")
def make_sqlite(tmp_path_factory):
    def make(script=SHOP):
        path = tmp_path_factory.mktemp("sqlite") / "shop.db"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; {script}")
        return path

    return make


@pytest.fixture(scope="session")
def sqlite_path(make_sqlite):
    return make_sqlite()


@pytest.fixture(scope="session")
def duckdb_path(tmp_path_factory):
    duckdb = pytest.importorskip("duckdb", reason="DuckDB tests need the 'duckdb' extra")
    path = tmp_path_factory.mktemp("duckdb") / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(SHOP)
    return path


@pytest.fixture(scope="session", params=["sqlite", "duckdb", "postgres"])
def target(request):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").url()
    return request.getfixturevalue(f"{request.param}_path")


@pytest.fixture(scope="session")
def shop(target):
    return Database(target, timeout=60)


@pytest.fixture(scope="session")
def sqlite_shop(sqlite_path):
    return Database(sqlite_path, timeout=60)


@pytest.fixture(scope="session")
def kinds():
    """The kinds of finding of one severity that the probes raise on a query that runs."""

    def find(database, sql, severity="blocking", question=""):
        findings = probe_query(database, sql, question).findings
        assert not [finding for finding in findings if finding.kind == "not_checked"], findings
        return {finding.kind for finding in findings if finding.severity == severity}

    return find
