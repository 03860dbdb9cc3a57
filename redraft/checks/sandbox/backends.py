"""What a draft may read, and the command line with which each backend enforces it."""

import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

NAMES = ("sandlock", "bubblewrap", "sandbox-exec", "none")
LAUNCHERS = {"sandlock": 1, "bubblewrap": 2}
"""Processes of the backend's own, which don't count against the cap."""

# The interpreter behind any virtual environment, whose own folder stays unreadable.
_PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
# Not /usr as a whole: container images keep the application in /usr/src.
_SYSTEM = (
    *("/bin", "/lib", "/lib32", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/usr/share/zoneinfo", "/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types"),
    *("/nix/store", "/System/Library", "/opt/homebrew/Cellar", "/opt/homebrew/opt", "/usr/local/Cellar"),
    *(f"/home/linuxbrew/.linuxbrew/{folder}" for folder in ("Cellar", "lib", "opt")),
)
# What compilers and other runtimes read besides.
_TOOLS = (
    *(f"{prefix}/{folder}" for prefix in ("/usr", "/usr/local") for folder in ("bin", "include", "libexec", "share")),
    *("/etc/group", "/etc/hosts", "/etc/nsswitch.conf", "/etc/os-release", "/etc/passwd"),
    *("/etc/ssl/certs", "/etc/ssl/openssl.cnf"),
)
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")

# Python starts with -S, so no .pth file can put a user's project on the path, ahead of the draft.
_PRELUDE = """\
import resource, site, sys
for cap, size in {caps}:
    try:
        resource.setrlimit(getattr(resource, cap), (size, size))
    except (ValueError, OSError):
        pass  # Already lower, or not one that this system has. The supervisor measures too.
sys.path += {libraries}
site.setquit()
exec(compile({program!r}, "<program>", "exec"), {{"__name__": "__main__"}})
"""

# Landlock guards what is in a file, not its mode, owner or times. So no file's can be changed, and `shutil`
# is told to copy without them.
_METADATA_CALLS = [
    *("chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat", "setxattr", "lsetxattr", "fsetxattr", "setxattrat"),
    *("removexattr", "lremovexattr", "fremovexattr", "removexattrat"),
]
_COPY_PLAINLY = "import shutil; shutil.copymode = shutil.copystat = lambda *_, **__: None\n"

_SANDLOCK = """\
import json, sys
sys.path += json.loads(sys.argv[1])
import sandlock
if sandlock.landlock_abi_version() < sandlock.min_landlock_abi():
    sys.exit("the kernel's Landlock is missing or too old")
sys.exit(sandlock.Sandbox(**json.loads(sys.argv[2])).run_interactive(sys.argv[3:]))
"""


@dataclass(frozen=True)
class Access:
    """What a shell command is given, besides a scratch folder and the system's programs.

    Args:
        writable: A folder that the caller made for this purpose, and that outlives the run.
        cwd: Where the command starts.
        readable: Further files and folders that it may read.
        environment: Further variables.
    """

    writable: Path
    cwd: Path
    readable: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)


def candidates() -> list[str]:
    """The backends to try on this system, best first."""
    return {"linux": ["sandlock", "bubblewrap"], "darwin": ["sandbox-exec"]}.get(sys.platform, [])


def python_command(backend: str, program: str, *, memory_mb: int, disk_mb: int) -> list[str]:
    caps = [
        ("RLIMIT_DATA", int(memory_mb * 2**20)),
        ("RLIMIT_FSIZE", int(disk_mb * 2**20)),
        ("RLIMIT_CORE", 0),
    ]
    prelude = _PRELUDE.format(caps=caps, libraries=_libraries(), program=program)
    if backend == "sandlock":
        prelude = _COPY_PLAINLY + prelude
    return [_PYTHON, "-S", "-P", "-B", "-c", prelude]


def shell_command(line: str, *, disk_mb: int) -> list[str]:
    """Memory is only measured: runtimes such as V8 and the JVM reserve far more than they use."""
    return ["/bin/sh", "-c", f"ulimit -c 0; ulimit -f {int(disk_mb * 2**20 / 512)}\n{line}"]


def environment(scratch: Path) -> dict[str, str]:
    return {
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "PATH": "/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # The same draft gets the same findings.
        "OMP_NUM_THREADS": "1",  # Each BLAS thread reserves memory.
        "OPENBLAS_NUM_THREADS": "1",
    }


def confine(backend: str, command: list[str], scratch: Path, access: Access | None, *, max_processes: int) -> list[str]:
    """With no `access`, the command is this Python, which reads this environment's packages."""
    wanted = [*_SYSTEM, *_TOOLS, *access.readable] if access else _readable()
    readable = [path for path in dict.fromkeys(wanted) if Path(path).exists()]
    writable = [str(scratch), str(access.writable)] if access else [str(scratch)]
    cwd = str(access.cwd if access else scratch)
    match backend:
        case "sandlock":
            return _sandlock(readable, writable, cwd, max_processes) + command
        case "bubblewrap":
            return _bubblewrap(readable, writable, cwd, whole_system=bool(access)) + command
        case "sandbox-exec":
            return _sandbox_exec(readable, writable, may_fork=bool(access)) + command
        case "none":
            return command
    raise ValueError(backend)


def _sandlock(readable: list[str], writable: list[str], cwd: str, max_processes: int) -> list[str]:
    policy = {
        "fs_readable": [*readable, *_DEVICES],
        "fs_writable": [*writable, "/dev/null"],
        "max_processes": int(max_processes),
        "extra_deny_syscalls": _METADATA_CALLS,
        "cwd": cwd,
    }
    return [sys.executable, "-I", "-S", "-c", _SANDLOCK, json.dumps(_libraries()), json.dumps(policy)]


def _bubblewrap(readable: list[str], writable: list[str], cwd: str, *, whole_system: bool) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise FileNotFoundError("bwrap is not installed")
    command = [program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--dev", "/dev"]
    if whole_system:  # Test suites expect these. The two that can be written are the scratch folder.
        command += ["--proc", "/proc", "--remount-ro", "/proc"]
        command += ["--bind", writable[0], "/dev/shm", "--bind", writable[0], "/tmp"]
    for path in readable:
        # A link below a mounted folder is there already, and cannot be mounted over.
        if not any(path.startswith(f"{folder}/") for folder in readable):
            command += ["--ro-bind", path, path]
    for path in writable:
        command += ["--bind", path, path]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cwd, "--"]


def _sandbox_exec(readable: list[str], writable: list[str], *, may_fork: bool) -> list[str]:
    def under(*paths: str) -> str:
        return " ".join(f"(subpath {json.dumps(os.path.realpath(path), ensure_ascii=False)})" for path in paths)

    profile = f"""(version 1) (deny default) {"(allow process-fork)" if may_fork else ""}
        (allow process-exec sysctl-read file-read-metadata) (allow signal (target self))
        (allow file-read* file-map-executable (literal "/") {under(*readable, *_DEVICES, *writable)})
        (allow file-write* {under(*writable, "/dev/null")})"""
    return ["/usr/bin/sandbox-exec", "-p", profile]


@cache
def _libraries() -> list[str]:
    """Where packages are installed. The rest of `sys.path` is the user's own code."""
    folders = [path for path in sys.path if {"site-packages", "dist-packages"} & set(Path(path).parts)]
    return list(dict.fromkeys([*folders, sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]))


@cache
def _readable() -> list[str]:
    """Python and its libraries, but no prefix as a whole: a virtual environment may be the project's root."""
    python = [
        _PYTHON,
        os.path.realpath(Path(sys.base_prefix, "lib")),
        str(Path(sys.base_prefix, "lib")),
        str(Path(sys.base_prefix, "Python")),  # A macOS framework build.
        str(Path(sys.base_prefix, "Resources")),
        str(Path(sys.base_prefix, "share", "zoneinfo")),
        sysconfig.get_path("stdlib"),
    ]
    return [*_SYSTEM, *python, *_libraries()]
