"""A project, as its owner describes it."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TypeAlias

from redraft.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Project:
    """A folder of code, the files in it that a draft may change, and the commands that judge the change.

    Args:
        path: The project's folder. Redraft works on a copy of it.
        edit: The files that a draft may change or create, relative to that folder.
        test_command: A shell command such as `pytest -q`, or several. All must succeed.
        dependencies: Further files or folders that the commands may read, such as a toolchain or a generated file
            that git ignores. The virtual environment and `node_modules` are found without this.
    """

    path: PathLike
    _: KW_ONLY
    edit: PathLike | Sequence[PathLike]
    test_command: str | Sequence[str]
    dependencies: Sequence[PathLike] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", Path(self.path).expanduser().resolve())
        if not self.root.is_dir():
            raise InputError(f"The project {self.root} is not a folder. Give the folder that holds it.")
        if not self.editable:
            raise InputError("The project has no file to edit. Name at least one, with --edit or edit=.")
        if not self.commands or not all(command.strip() for command in self.commands):
            raise InputError("The project has no test command. Give one, with --test-command or test_command=.")
        for path in self.needed:
            if not path.exists():
                raise InputError(f"The dependency {path} does not exist. Correct its path, or leave it out.")
            if self.root.is_relative_to(path):
                raise InputError(f"The dependency {path} holds the whole project. Name only the part that is needed.")

    @property
    def root(self) -> Path:
        return Path(self.path)

    @property
    def commands(self) -> list[str]:
        return [self.test_command] if isinstance(self.test_command, str) else list(self.test_command)

    @property
    def editable(self) -> list[str]:
        """The files to edit, as a diff names them."""
        return list(dict.fromkeys(map(self._inside, _as_list(self.edit))))

    @property
    def needed(self) -> list[Path]:
        return [Path(os.path.normpath(self.root / Path(path).expanduser())) for path in _as_list(self.dependencies)]

    def _inside(self, given: PathLike) -> str:
        path = (self.root / given).resolve()
        # A shell completes a path from the working folder.
        if not path.exists() and Path(given).is_file() and Path(given).resolve().is_relative_to(self.root):
            path = Path(given).resolve()
        if not path.is_relative_to(self.root):
            raise InputError(f"{given} is outside the project {self.root}. Name a file inside it.")
        if path.is_dir():
            raise InputError(f"{given} is a folder. Name each file to edit.")
        return path.relative_to(self.root).as_posix()


def _as_list(given: PathLike | Sequence[PathLike]) -> Sequence[PathLike]:
    return [given] if isinstance(given, str | os.PathLike) else given
