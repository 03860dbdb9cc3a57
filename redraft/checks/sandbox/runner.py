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
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from redraft.checks.sandbox import backends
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
    """Where drafts run, and the caps on each run of a test file."""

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

    def resolve(self) -> str:
        """Name the backend that runs will use, or raise `InputError` when none works here."""
        if os.name != "posix":
            raise InputError("Drafts can be run only on Linux and macOS. On Windows, use WSL 2.")
        wanted = self.backend
        if wanted == "auto":
            wanted = os.environ.get("REDRAFT_SANDBOX", "").strip().lower() or "auto"
            _require_known(wanted)
        if wanted == "none":
            return wanted
        faults = []
        for backend in backends.candidates() if wanted == "auto" else [wanted]:
            with _PROBING:
                fault = _probe(backend)
            if fault is None:
                return backend
            faults.append(f"{backend}: {fault}")
        cause = "; ".join(faults) or f"there is none for {sys.platform}"
        raise InputError(f"No sandbox works here ({cause}). On Linux, install bubblewrap. {_OPT_OUT}")

    def run(self, program: str, files: Mapping[str, str] | None = None) -> Outcome:
        """Run Python source in a new scratch folder that holds `files`."""
        backend = self.resolve()
        with _SLOTS:
            return _run(self, backend, program, files or {})


def _require_known(backend: str) -> None:
    if backend not in ("auto", *backends.NAMES):
        raise InputError(f"Unknown sandbox {backend!r}. Choose from: auto, {', '.join(backends.NAMES)}.")


@cache
def _probe(backend: str) -> str | None:
    """Say why a backend does not work. Only a real run can tell: containers often forbid what it needs."""
    try:
        outcome = _run(Sandbox(timeout=30), backend, "print('ready')", {})
    except (OSError, RuntimeError) as error:
        return str(error)
    if outcome.stdout.strip() == "ready":
        return None
    return _last_line(outcome.stderr) or f"exit code {outcome.exit_code}"


def _run(sandbox: Sandbox, backend: str, program: str, files: Mapping[str, str]) -> Outcome:
    scratch = Path(tempfile.gettempdir()).resolve() / f"redraft-{uuid.uuid4().hex}"
    python = backends.python_command(backend, program, memory_mb=sandbox.memory_mb, disk_mb=sandbox.disk_mb)
    order = asdict(sandbox) | {
        "command": backends.confine(backend, python, scratch, max_processes=sandbox.max_processes),
        "environment": backends.environment(scratch),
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
