"""What a draft may read, and the command line with which each backend enforces it."""

import json
import os
import shutil
import sys
import sysconfig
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


def confine(backend: str, command: list[str], scratch: Path, *, max_processes: int) -> list[str]:
    match backend:
        case "sandlock":
            return _sandlock(str(scratch), max_processes) + command
        case "bubblewrap":
            return _bubblewrap(str(scratch)) + command
        case "sandbox-exec":
            return _sandbox_exec(str(scratch)) + command
        case "none":
            return command
    raise ValueError(backend)


def _sandlock(scratch: str, max_processes: int) -> list[str]:
    policy = {
        "fs_readable": [*_readable(), *_DEVICES],
        "fs_writable": [scratch, "/dev/null"],
        "max_processes": int(max_processes),
        "extra_deny_syscalls": _METADATA_CALLS,
        "cwd": scratch,
    }
    return [sys.executable, "-I", "-S", "-c", _SANDLOCK, json.dumps(_libraries()), json.dumps(policy)]


def _bubblewrap(scratch: str) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise FileNotFoundError("bwrap is not installed")
    command = [program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--dev", "/dev", "--remount-ro", "/dev"]
    for path in _readable():
        command += ["--ro-bind", path, path]
    return [*command, "--bind", scratch, scratch, "--remount-ro", "/", "--chdir", scratch, "--"]


def _sandbox_exec(scratch: str) -> list[str]:
    def under(*paths: str) -> str:
        return " ".join(f"(subpath {json.dumps(os.path.realpath(path), ensure_ascii=False)})" for path in paths)

    profile = f"""(version 1) (deny default)
        (allow process-exec sysctl-read file-read-metadata) (allow signal (target self))
        (allow file-read* file-map-executable (literal "/") {under(*_readable(), *_DEVICES, scratch)})
        (allow file-write* {under(scratch, "/dev/null")})"""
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
    return [path for path in dict.fromkeys([*_SYSTEM, *python, *_libraries()]) if Path(path).exists()]
