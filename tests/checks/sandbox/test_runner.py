import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from redraft.checks.sandbox import Sandbox, backends, runner
from redraft.errors import InputError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(params=backends.candidates())
def sandbox(request):
    sandbox = Sandbox(backend=request.param)
    try:
        sandbox.resolve()
    except InputError as error:
        pytest.skip(str(error))
    return sandbox


def allowed(sandbox, *attempts):
    """The attempts that did not raise an OSError."""
    outcome = sandbox.run(
        "import os, shutil, socket\n"
        f"for attempt in {attempts!r}:\n"
        "    try: exec(attempt); print(attempt)\n"
        "    except OSError: pass\n"
    )
    assert outcome.exit_code == 0, outcome.stderr
    return outcome.stdout.splitlines()


def running(marker):
    """Whether a process has `marker` as an argument."""
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in command.read_bytes().split(b"\0"):
                return True
        except OSError:
            continue
    return False


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_user_files_cannot_be_read_or_changed(sandbox, tmp_path):
    secret = tmp_path / ".env"
    secret.write_text("KEY=1")
    assert not allowed(
        sandbox,
        f"open('{secret}').read()",
        f"open('{secret}', 'a')",
        f"os.truncate('{secret}', 0)",
        f"os.chmod('{secret}', 0o777)",
        f"os.utime('{secret}', (0, 0))",
        f"os.unlink('{secret}')",
        f"os.symlink('{secret}', 'link'); open('link').read()",
        f"os.listdir('{tmp_path}')",
        f"open('{tmp_path}/new', 'w')",
        f"open({__file__!r}).read()",
        f"open({pytest.__file__!r}, 'a')",
        f"open('/proc/{os.getpid()}/environ').read()",
        f"os.kill({os.getpid()}, 0)",
    )


def test_the_scratch_folder_is_writable_and_then_removed(sandbox):
    program = "import os, shutil; shutil.copy('given', 'made'); os.mkdir('locked', 0); print(os.getcwd())"
    outcome = sandbox.run(program, {"given": "text"})
    assert outcome.exit_code == 0, outcome.stderr
    assert not Path(outcome.stdout.strip()).exists()


def test_servers_cannot_be_reached(sandbox, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind("s")
        unix.listen()
        assert not allowed(
            sandbox,
            f"socket.create_connection({tcp.getsockname()}, 2)",
            f"socket.socket(socket.AF_UNIX).connect('{tmp_path}/s')",
        )


def test_libraries_are_importable_but_the_environment_is_not_inherited(sandbox, monkeypatch):
    pytest.importorskip("numpy")
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    outcome = sandbox.run("import numpy, os; print(numpy.ones(3) @ [1, 2, 3], os.environ)")
    assert outcome.stdout.startswith("6.0 ")
    assert "hunter2" not in outcome.stdout


@pytest.mark.parametrize(
    ("caps", "program", "limit"),
    [
        ({"timeout": 0.3}, "while True: pass", "time"),
        ({"max_output": 1000}, "while True: print('x' * 100)", "output"),
        ({"disk_mb": 1}, "for n in range(9): open(str(n), 'w').write('x' * 2**19)\nwhile True: pass", "disk"),
        (
            {"memory_mb": 40},
            "import mmap\nm = mmap.mmap(-1, 2**26)\nm[::4096] = b'x' * 2**14\nwhile True: pass",
            "memory",
        ),
    ],
)
def test_a_run_ends_at_its_cap(sandbox, caps, program, limit):
    outcome = replace(sandbox, **caps).run(program)
    assert outcome.limit == limit
    assert len(outcome.stdout) <= 1000


@linux_only
def test_one_huge_allocation_fails_at_once(sandbox):
    assert "MemoryError" in sandbox.run("bytearray(2**31)").stderr


EIGHT_PROCESSES = """
import os, time
for running in range(1, 8):
    try:
        child = os.fork()
    except (BlockingIOError, PermissionError):
        print("refused with", running)
        break
    if not child:
        time.sleep(60)
        os._exit(0)
else:
    print("all started", flush=True)
    time.sleep({hold})
"""


def test_processes_are_capped(sandbox):
    """Either the kernel refuses a process beyond the cap, or the run is ended for having too many."""
    outcome = replace(sandbox, max_processes=3).run(EIGHT_PROCESSES.format(hold=5))
    refused = outcome.stdout in [f"refused with {running}\n" for running in (1, 2, 3)]
    assert refused or outcome.limit == "processes", outcome


@linux_only
def test_processes_under_the_cap_all_start(sandbox):
    outcome = replace(sandbox, max_processes=16).run(EIGHT_PROCESSES.format(hold=0.3))
    assert (outcome.stdout, outcome.exit_code, outcome.limit) == ("all started\n", 0, None)


@linux_only
def test_a_daemon_does_not_outlive_the_run(sandbox):
    marker = f"60.{uuid.uuid4().int}"
    program = f"import subprocess; subprocess.Popen(['sleep', '{marker}'], start_new_session=True)"
    outcome = sandbox.run(program)
    assert (outcome.exit_code, outcome.limit) == (0, None)
    assert not running(marker)


@linux_only
@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_caller(sandbox, tmp_path, death):
    marker = f"60.{uuid.uuid4().int}"
    program = f"import os; os.execv('/bin/sleep', ['sleep', '{marker}'])"
    caller = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from redraft.checks.sandbox import Sandbox\n"
        f"Sandbox(backend={sandbox.backend!r}, timeout=60).run({program!r})"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", caller], env=environment, stderr=subprocess.DEVNULL) as process:
        assert eventually(lambda: running(marker))
        process.send_signal(death)
    assert eventually(lambda: not running(marker) and not list(tmp_path.iterdir()))


def test_runs_at_once_do_not_mix(sandbox):
    with ThreadPoolExecutor(6) as pool:
        outcomes = pool.map(lambda n: sandbox.run("print(open('n').read())", {"n": str(n)}), range(6))
    assert [int(outcome.stdout) for outcome in outcomes] == list(range(6))


def test_without_a_sandbox_it_refuses_and_names_the_opt_out(monkeypatch):
    monkeypatch.delenv("REDRAFT_SANDBOX", raising=False)
    monkeypatch.setattr(backends, "candidates", lambda: ["bubblewrap"])
    monkeypatch.setattr(runner, "_probe", runner._probe.__wrapped__)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"bwrap is not installed.*--no-sandbox.*REDRAFT_SANDBOX=none"):
        Sandbox().run("print(1)")
    monkeypatch.setenv("REDRAFT_SANDBOX", "none")
    assert Sandbox().run("print(1)").stdout == "1\n"


@pytest.mark.parametrize("setting", [{"timeout": 0}, {"timeout": float("nan")}, {"backend": "docker"}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError):
        Sandbox(**setting)
