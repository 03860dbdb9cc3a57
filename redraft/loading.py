"""Loads something of the user's own by its import path."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from redraft.errors import InputError


def load(path: str, folder: Path | None = None) -> Any:
    """The object that `MODULE:NAME` or `FILE.py:NAME` names, looked for in `folder` or the working folder first."""
    where, _, name = path.rpartition(":")
    if not where or not name:
        raise InputError(f"{path} is not an import path. Write MODULE:NAME or FILE.py:NAME.")
    root, module = (folder or Path()).resolve(), where
    if where.endswith(".py"):
        if not (root / where).is_file():
            raise InputError(f"There is no file {where}. Correct the path.")
        root, module = (root / where).parent, Path(where).stem
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    try:
        loaded = import_module(module)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{where} cannot be loaded ({type(error).__name__}: {error}). Correct it.") from None
    if where.endswith(".py") and Path(loaded.__file__ or "") != root / f"{module}.py":
        raise InputError(f"{where} has the name of another module, {module}. Rename the file.")
    if not hasattr(loaded, name):
        raise InputError(f"{where} has nothing called {name}. Correct the name.")
    return getattr(loaded, name)
