"""Where runs and memory are stored."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("REDRAFT_HOME") or user_data_path("redraft")).expanduser()


def private_folder(name: str) -> Path:
    """A folder under the home that only this user can open."""
    folder = home() / name
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
