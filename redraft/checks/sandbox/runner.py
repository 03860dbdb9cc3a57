"""The sandbox's settings, and one run inside it."""

import json
import math
import os
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from redraft.checks.sandbox import backends
from redraft.checks.sandbox.backends import Access
from redraft.errors import InputError

Limit = Literal["time", "memory", "processes", "output", "disk"]

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_PROBING = threading.Lock()
# Runs wait their turn, or a large batch would starve right drafts into timing out.
_SLOTS = threading.Semaphore(2 * (os.cpu_count() or 1))
_OPT_OUT = "To run drafts unconfined, pass --no-sandbox or set REDRAFT_SANDBOX=none."


@dataclass(frozen=True)
class Outcome:
    stdout: str
    stderr: str
    exit_code: int
    limit: Limit | None
    """The cap that ended the run, if one did."""


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """Where drafts run, and the caps on each run of a test file or command."""

    timeout: float = 10.0
    """Seconds on the clock."""
    memory_mb: int = 1024
    max_processes: int = 16
    max_output: int = 4_000_000
    """Bytes printed."""
    disk_mb: int = 64
    """The size of the scratch folder."""
    backend: str = "auto"
    """`sandlock`, `bubblewrap`, `sandbox-exec` or `none`. `auto` reads `REDRAFT_SANDBOX`, else finds one."""

    def __post_init__(self) -> None:
        for name in ("timeout", "memory_mb", "max_processes", "max_output", "disk_mb"):
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 < value < math.inf:
                raise InputError(f"The sandbox's {name} must be a number above zero, not {value!r}.")
        _require_known(self.backend)

    def resolve(self, *, shell: bool = False) -> str:
        """Name the backend that runs will use, or raise `InputError` when none works here.

        Args:
            shell: Whether it is for `run_shell`, which prefers bubblewrap. Real test suites change files' modes and
                listen on the loopback address, and only bubblewrap can allow that safely.
        """
        if os.name != "posix":
            raise InputError("Drafts can be run only on Linux and macOS. On Windows, use WSL 2.")
        wanted = self.backend
        if wanted == "auto":
            wanted = os.environ.get("REDRAFT_SANDBOX", "").strip().lower() or "auto"
            _require_known(wanted)
        if wanted == "none":
            return wanted
        faults = []
        candidates = sorted(backends.candidates(), key=lambda name: shell and name != "bubblewrap")
        for backend in candidates if wanted == "auto" else [wanted]:
            with _PROBING:
                fault = _probe(backend, shell)
            if fault is None:
                return backend
            faults.append(f"{backend}: {fault}")
        cause = "; ".join(faults) or f"there is none for {sys.platform}"
        raise InputError(f"No sandbox works here ({cause}). On Linux, install bubblewrap. {_OPT_OUT}")

    def run(self, program: str, files: Mapping[str, str] | None = None) -> Outcome:
        """Run Python source in a new scratch folder.

        Args:
            program: The source.
            files: The text of the files that the folder holds, by name.
        """
        backend = self.resolve()
        with _SLOTS:
            return _run(self, backend, program, files or {})

    def run_shell(self, command: str, access: Access) -> Outcome:
        """Run a shell command, with a new scratch folder as its home.

        Args:
            command: A line for `sh`.
            access: Where it starts, and what it may read and write.
        """
        backend = self.resolve(shell=True)
        with _SLOTS:
            return _run(self, backend, command, {}, access)

    def describe(self, limit: Limit) -> str:
        """What happened to a run that met this cap, as the end of a sentence."""
        cap = {
            "time": f"time limit of {self.timeout:g} s",
            "memory": f"memory limit of {self.memory_mb} MB",
            "processes": f"limit of {self.max_processes} processes",
            "output": f"output limit of {self.max_output} bytes",
            "disk": f"disk limit of {self.disk_mb} MB",
        }[limit]
        return f"{'timed out' if limit == 'time' else 'was stopped'} at the {cap}"


def _require_known(backend: str) -> None:
    if backend not in ("auto", *backends.NAMES):
        raise InputError(f"Unknown sandbox {backend!r}. Choose from: auto, {', '.join(backends.NAMES)}.")


@cache
def _probe(backend: str, shell: bool) -> str | None:
    """Say why a backend does not work. Only a real run can tell: containers often forbid what it needs."""
    try:
        with tempfile.TemporaryDirectory(prefix="redraft-") if shell else nullcontext("") as folder:
            access = Access(Path(folder), Path(folder)) if shell else None
            outcome = _run(Sandbox(timeout=30), backend, "echo ready" if shell else "print('ready')", {}, access)
    except (OSError, RuntimeError) as error:
        return str(error)
    if outcome.stdout.strip() == "ready":
        return None
    return _last_line(outcome.stderr) or f"exit code {outcome.exit_code}"


def _run(
    sandbox: Sandbox, backend: str, program: str, files: Mapping[str, str], access: Access | None = None
) -> Outcome:
    """`program` is a shell command if there is an `access`, and Python if not."""
    scratch = Path(tempfile.gettempdir()).resolve() / f"redraft-{uuid.uuid4().hex}"
    if access:
        command = backends.shell_command(program, disk_mb=sandbox.disk_mb)
    else:
        command = backends.python_command(backend, program, memory_mb=sandbox.memory_mb, disk_mb=sandbox.disk_mb)
    order = asdict(sandbox) | {
        "command": backends.confine(backend, command, scratch, access, max_processes=sandbox.max_processes),
        "environment": {**backends.environment(scratch), **(access.environment if access else {})},
        "cwd": str(access.cwd if access else scratch),
        "lent": str(access.writable) if access else None,
        "launchers": backends.LAUNCHERS.get(backend, 0),
        "scratch": str(scratch),
        "files": dict(files),
    }
    # The supervisor cleans up when its stdin closes, which happens however this call or this process ends.
    with subprocess.Popen(
        [sys.executable, "-I", "-S", str(_SUPERVISOR)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=backends.environment(scratch),
        start_new_session=True,
    ) as supervisor:
        assert supervisor.stdin and supervisor.stdout
        supervisor.stdin.write(json.dumps(order).encode() + b"\n")
        supervisor.stdin.flush()
        reply = supervisor.stdout.read().decode(errors="replace")
    if supervisor.returncode:
        raise RuntimeError(_last_line(reply) or f"the sandbox ended with code {supervisor.returncode}")
    return Outcome(**json.loads(reply))


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:200]
