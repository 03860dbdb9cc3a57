"""A private copy of a project. It is kept between runs, and only what differs is copied again."""

import os
import shutil
import stat
import subprocess
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from redraft.checks.sandbox.backends import Access
from redraft.graphs.code.project.toolchain import Toolchain

Stamp = tuple[int, ...]

# It waits for its input to close, which happens however this process ends.
_REMOVER = 'read -r line; rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }'


class Workspace:
    def __init__(self, original: Path) -> None:
        self.original = original
        self.top = Path(tempfile.mkdtemp(prefix="redraft-")).resolve()
        self.copy = self.top / "copy" / (original.name or "project")
        self.report = self.top / "report.xml"
        """Where pytest is told to write its results."""
        self._known: dict[str, tuple[Stamp | str, Stamp]] = {}
        """For each entry that we made: its source's stamp or its link's target, and its own stamp."""
        self._bytecode: dict[str, Stamp] = {}
        quiet = subprocess.DEVNULL
        remover = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVER, self.top], stdin=subprocess.PIPE, stderr=quiet, start_new_session=True
        )
        weakref.finalize(self, remover.communicate)

    def refresh(self, names: Sequence[str], tools: Toolchain, changes: Mapping[str, str]) -> None:
        """Make the copy the project with these changes, whatever an earlier run did to it."""
        wanted = self._wanted(names, tools)
        changed = {f"{self.copy}/{name}": text for name, text in changes.items()}
        for path in changed:
            wanted.pop(path, None)
        folders = _folders([*wanted, *changed, f"{self.copy}/."])
        stale = tuple(f"{Path(path).parent}/__pycache__/{Path(path).stem}." for path in changed)
        self._bytecode = {path: stamp for path, stamp in self._bytecode.items() if not path.startswith(stale)}
        intact = set(self._prune(str(self.top), wanted, folders | _folders(list(self._bytecode))))
        for folder in sorted(folders):
            Path(folder).mkdir(exist_ok=True)
        for path in wanted.keys() - intact:
            if isinstance(source := wanted[path], str):
                Path(path).symlink_to(source)
            else:
                shutil.copy2(self._source(path), path)
            self._known[path] = (source, _stamp(os.lstat(path)))
        for path, text in changed.items():
            Path(path).write_bytes(text.encode(errors="replace"))
            with suppress(FileNotFoundError):
                shutil.copymode(self._source(path), path)

    def keep_bytecode(self) -> None:
        """Spare later runs the compiling. Call it only when no draft has run since `refresh`."""
        self._bytecode = {entry.path: _stamp(entry.stat()) for entry in self.new_files(".pyc", ("__pycache__",))}

    def new_files(self, suffix: str, parents: tuple[str, ...] = ("",)) -> Iterator[os.DirEntry[str]]:
        """The regular files that a command made. No link is followed, since it could lead to the user's files."""
        folders = [str(self.top)]
        for folder in folders:
            for entry in os.scandir(folder):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.name.endswith(suffix) and folder.endswith(parents) and entry.path not in self._known:
                    yield from [entry] if entry.is_file(follow_symlinks=False) else ()

    def access(self, tools: Toolchain) -> Access:
        imports = [self._moved(folder, tools) for folder in tools.import_folders]
        imports += [self.top / "imports"] * bool(tools.import_links)
        environment = {
            "PATH": os.pathsep.join(str(self._moved(folder, tools)) for folder in tools.programs),
            "PYTEST_ADDOPTS": f"'--junitxml={self.report}'",
            "CI": "1",  # No watch mode.
            "NO_COLOR": "1",
            "USER": "redraft",
            "npm_config_update_notifier": "false",
        }
        if imports:
            environment["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(map(str, imports)))
        return Access(self.top, self.copy, [*map(str, tools.readable)], environment)

    def _wanted(self, names: Sequence[str], tools: Toolchain) -> dict[str, Stamp | str]:
        links = {f"{self.copy}/{name}": target for name, target in tools.links.items()}
        links |= {f"{self.top}/imports/{name}": target for name, target in tools.import_links.items()}
        wanted: dict[str, Stamp | str] = {}
        for name in names:
            with suppress(FileNotFoundError, NotADirectoryError):  # Git still lists a file that was deleted.
                status = os.lstat(source := f"{self.original}/{name}")
                if stat.S_ISREG(status.st_mode):
                    wanted[f"{self.copy}/{name}"] = _stamp(status)
                elif stat.S_ISLNK(status.st_mode):
                    links.setdefault(f"{self.copy}/{name}", Path(source).resolve())
        # Nothing is ever written below a link, and what git lists needs none.
        folders = _folders([*wanted, *links])
        return {path: str(self._moved(to, tools)) for path, to in links.items() if path not in folders} | wanted

    def _prune(self, folder: str, wanted: Mapping[str, Stamp | str], folders: set[str]) -> Iterator[str]:
        """Remove all that is unwanted or altered, and give the rest. No run can set a file's time of change back."""
        for entry in list(os.scandir(folder)):
            path = entry.path
            if not entry.is_dir(follow_symlinks=False):
                stamp = _stamp(entry.stat(follow_symlinks=False))
                if self._known.get(path) == (wanted.get(path), stamp) or self._bytecode.get(path) == stamp:
                    yield path
                else:
                    Path(path).unlink()
            elif path in folders and path not in wanted:
                yield from self._prune(path, wanted, folders)
            else:
                shutil.rmtree(path)

    def _source(self, path: str) -> str:
        return f"{self.original}{path.removeprefix(str(self.copy))}"

    def _moved(self, path: Path, tools: Toolchain) -> Path:
        """A place among the project's own files becomes that place in the copy. A dependency stays where it is."""
        if not path.is_relative_to(self.original):
            return path
        inner = path.relative_to(self.original)
        linked = (tools.links.get(place.as_posix()) == self.original / place for place in (inner, *inner.parents))
        return path if any(linked) else self.copy / inner


class Workspaces:
    """Lends each run a copy of its own."""

    def __init__(self, original: Path) -> None:
        self._original = original
        self._idle: list[Workspace] = []

    @contextmanager
    def lend(self, names: Sequence[str], tools: Toolchain, changes: Mapping[str, str]) -> Iterator[Workspace]:
        try:
            workspace = self._idle.pop()
            workspace.refresh(names, tools, changes)
        except (IndexError, OSError):  # None is idle, or a run locked one of its folders.
            workspace = Workspace(self._original)
            workspace.refresh(names, tools, changes)
        yield workspace
        self._idle.append(workspace)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _folders(paths: Sequence[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders
