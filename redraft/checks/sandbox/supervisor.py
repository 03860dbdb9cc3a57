"""A script that watches one confined command, and leaves nothing of it behind.

It reads its order as a line of JSON and prints the outcome as another. It is a process of its own so that it
can clean up even when Redraft is killed. It imports little, as it starts for every run.
"""

import contextlib
import ctypes
import json
import os
import resource
import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

LINUX = sys.platform == "linux"
PR_SET_CHILD_SUBREAPER = 36
TICK = 0.05
SPARE_TASKS = 512
LENT_TICK = 2.0
"""Seconds between measurements of a lent folder, which may hold many thousands of files."""


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline()) | {"started": time.time()}
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    if LINUX:
        # Orphans become this process's children, so a daemon cannot slip away.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        cap_tasks(int(order["max_processes"]))
    scratch = Path(order["scratch"])
    scratch.mkdir(mode=0o700)
    try:
        for name, text in order["files"].items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(text.encode(errors="replace"))
        outcome = run(order)
    finally:
        remove(scratch)
    print(json.dumps(outcome))


def run(order: dict[str, Any]) -> dict[str, Any]:
    child = subprocess.Popen(
        order["command"],
        cwd=order["cwd"],
        env=order["environment"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    assert child.stdout and child.stderr
    output = {child.stdout.fileno(): bytearray(), child.stderr.fileno(): bytearray()}
    try:
        limit = watch(child, output, order)
    finally:
        kill_all(child)
    stdout, stderr = (data[: int(order["max_output"])].decode(errors="replace") for data in output.values())
    return {"stdout": stdout, "stderr": stderr, "exit_code": child.returncode, "limit": limit}


def watch(child: subprocess.Popen[bytes], output: dict[int, bytearray], order: dict[str, Any]) -> str | None:
    """Collect output until the command ends, or name the cap that it passed."""
    deadline = time.monotonic() + order["timeout"]
    next_measure, next_lent_measure = time.monotonic() + TICK, time.monotonic() + LENT_TICK
    pipes, lifeline = list(output), sys.stdin.fileno()
    while time.monotonic() < deadline:
        ended = child.poll() is not None
        ready = select.select([lifeline, *pipes], [], [], TICK if pipes and not ended else 0.001)[0]
        if lifeline in ready:
            sys.exit(1)
        if ended and not ready:
            return None
        for pipe in ready:
            chunk = os.read(pipe, 2**16)
            output[pipe] += chunk
            if not chunk:
                pipes.remove(pipe)
        if sum(map(len, output.values())) > order["max_output"]:
            return "output"
        if time.monotonic() >= next_measure:
            if limit := passed_cap(child.pid, order):
                return limit
            next_measure = time.monotonic() + TICK
        if order["lent"] and time.monotonic() >= next_lent_measure:
            if holds_over(order["lent"], order["disk_mb"], since=order["started"]):
                return "disk"
            next_lent_measure = time.monotonic() + LENT_TICK
    return "time"


def passed_cap(child: int, order: dict[str, Any]) -> str | None:
    """Measure the totals, which the kernel's limits on each process and each file do not bound."""
    processes = descendants() if LINUX else [child]
    if len(processes) - order["launchers"] > order["max_processes"]:
        return "processes"
    if sum(map(resident_bytes, processes[order["launchers"] :])) > order["memory_mb"] * 2**20:
        return "memory"
    return "disk" if holds_over(order["scratch"], order["disk_mb"]) else None


def holds_over(top: str, megabytes: float, since: float = 0) -> bool:
    """Whether the files that changed after the time `since` are larger than that in all."""
    size = 0
    for folder, folders, files in os.walk(top):
        for name in folders + files:
            with contextlib.suppress(OSError):
                status = os.lstat(f"{folder}/{name}")
                size += max(status.st_size, 4096) if status.st_ctime >= since else 0
            if size > megabytes * 2**20:
                return True
    return False


def cap_tasks(max_processes: int) -> None:
    """Stop a fork bomb between measurements. The limit counts all of a user's threads, hence the slack."""
    with contextlib.suppress(OSError, ValueError):
        running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        resource.setrlimit(resource.RLIMIT_NPROC, (running + max_processes + SPARE_TASKS,) * 2)


def descendants() -> list[int]:
    """Every process below this one, parents first."""
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
            children.setdefault(int(stat.read().rpartition(b")")[2].split()[1]), []).append(int(pid))
    found = [os.getpid()]
    for parent in found:
        found += children.pop(parent, [])
    return found[1:]


def resident_bytes(pid: int) -> int:
    try:
        if LINUX:
            return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
        return int(subprocess.check_output(["/bin/ps", "-o", "rss=", "-p", str(pid)])) * 1024
    except (OSError, ValueError, subprocess.CalledProcessError):
        return 0


def kill_all(child: subprocess.Popen[bytes]) -> None:
    if child.returncode is None or not LINUX:
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    with contextlib.suppress(ChildProcessError):  # Raised once no child is left.
        while LINUX:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in descendants():
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGKILL)


def remove(scratch: Path) -> None:
    try:
        shutil.rmtree(scratch)
    except (OSError, RecursionError):  # Folders that were locked, or nested too deep for Python.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, scratch], capture_output=True, check=False)


if __name__ == "__main__":
    main()
