"""The user's own files: which belong to the project, what the editable ones hold, and writing a verified change."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from redraft.errors import InputError

Texts: TypeAlias = Mapping[str, str | None]
"""Files' exact text by path, line ends and all. `None` is a file that does not exist."""

MAX_EDIT_BYTES = 400_000
# Left out even of a project that forgot to ignore them.
_NEVER = (".env", ".env.*", "!.env.example", "!.env.test", "node_modules", "__pycache__", ".*_cache", ".tox", ".nox")


def git(folder: Path, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    if not shutil.which("git"):
        raise InputError("Working on a project needs git, to read its ignore rules and apply diffs. Install git.")
    # Inside a git hook, these variables would point git at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {"LC_ALL": "C"}
    return subprocess.run(
        ["git", *arguments], cwd=folder, input=given, env=environment, capture_output=True, check=False
    )


def virtual_environments(root: Path) -> list[Path]:
    found = (config.parent for config in root.glob("*/pyvenv.cfg"))
    return sorted(found, key=lambda path: (path.name != ".venv", path.name != "venv", path.name))


def listed(root: Path) -> list[str]:
    """The files that git does not ignore, whether or not the folder is a repository."""
    excluded = [*_NEVER, *(f"/{path.name}" for path in virtual_environments(root))]
    with _repository(root) as options:
        arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        done = git(root, *options, *arguments, *(f"--exclude={pattern}" for pattern in excluded))
    if done.returncode:
        raise InputError(f"git cannot list {root}: {done.stderr.decode(errors='replace').strip()[:200]}")
    names = []
    for name in dict.fromkeys(os.fsdecode(done.stdout).split("\0")[:-1]):
        if os.path.exists(f"{root}/{name}/.git") and not (root / name).is_symlink():  # noqa: PTH110
            names += [f"{name.rstrip('/')}/{inner}" for inner in listed(root / name)]  # A submodule.
        elif name.rpartition("/")[2] != ".env":
            names.append(name)
    return names


def read_editable(root: Path, paths: Sequence[str], names: Sequence[str]) -> dict[str, str | None]:
    texts: dict[str, str | None] = {}
    for path in paths:
        if not (root / path).exists():
            texts[path] = None
            continue
        if path not in names:
            raise InputError(f"{path} is ignored by git or may hold secrets, so no model is shown it. Edit another.")
        if (root / path).stat().st_size > MAX_EDIT_BYTES:
            raise InputError(f"{path} is over {MAX_EDIT_BYTES:,} bytes, which is too large to show to a model.")
        try:
            texts[path] = text = (root / path).read_bytes().decode()
        except (UnicodeDecodeError, OSError) as error:
            raise InputError(f"{path} cannot be read as UTF-8 text ({error}). Save it as UTF-8.") from None
        if "\0" in text:
            raise InputError(f"{path} is binary or UTF-16, so it has no diff. Save it as UTF-8.")
    return texts


def digest(text: str | None) -> str | None:
    return None if text is None else hashlib.sha256(text.encode()).hexdigest()


def unchanged(root: Path, digests: Texts) -> dict[str, str | None]:
    """The files' text, if each is still what the run read."""
    texts = {}
    for path, expected in digests.items():
        texts[path] = (root / path).read_bytes().decode(errors="replace") if (root / path).is_file() else None
        if digest(texts[path]) != expected or (root / path).resolve() != root / path:
            raise InputError(f"{path} changed during the run, so nothing was written. Run again, or use the diff.")
    return texts


def write_all(root: Path, texts: Mapping[str, str]) -> None:
    """Every file is written beside its place first, so that a full disk changes none of them."""
    staged = {root / path: (root / path).with_name(f".{Path(path).name}.redraft") for path in texts}
    try:
        for (target, draft), text in zip(staged.items(), texts.values(), strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(text.encode())
            if target.exists():
                shutil.copymode(target, draft)
                if os.geteuid() == 0:
                    os.chown(draft, target.stat().st_uid, target.stat().st_gid)
        for target, draft in staged.items():
            draft.replace(target)
    except OSError as error:
        for draft in filter(os.path.exists, staged.values()):
            draft.unlink()
        raise InputError(f"The change could not be written ({error}). Apply the diff yourself.") from None


@contextmanager
def _repository(root: Path) -> Iterator[list[str]]:
    """The options with which git reads `root`: none, or an empty repository where the folder is not part of one."""
    if git(root, "check-ignore", "--quiet", ".").returncode == 1 or (
        (root / ".git").exists() and not git(root, "rev-parse").returncode
    ):
        yield []
        return
    with tempfile.TemporaryDirectory(prefix="redraft-") as empty:
        git(root, "init", "--quiet", "--bare", "--template=", empty)
        yield [f"--git-dir={empty}", f"--work-tree={root}"]
