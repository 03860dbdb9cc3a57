"""For tests that run the draft as a program, with `subprocess` or `runpy`."""

import ast
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .failures import DRAFT_FILE, TESTS_FILE

_RUNS_PROGRAMS = re.compile(r"\b(?:subprocess|runpy|os\.system|os\.popen|spec_from_file_location)\b")
_STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")


def file_run_by(tree: ast.Module) -> str | None:
    """The name under which the tests run the draft, if they seem to."""
    if not _RUNS_PROGRAMS.search(ast.unparse(tree)):
        return None
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    if any(re.search(r"\bsolution\b", text) for text in texts):
        return DRAFT_FILE
    names = {name for text in texts for name in re.findall(r"(?<![\w/-])[\w-]+\.py\b", text)} - {TESTS_FILE}
    return names.pop() if len(names) == 1 else None


def offer(name: str, source: str) -> Callable[[], bool]:
    """Make the draft runnable as `python NAME`. The function that is returned says whether the tests ran it."""
    Path(name).write_text(source)
    Path(".bin").mkdir()
    for program in ("python", "python3"):
        Path(".bin", program).symlink_to(sys.executable)
    os.environ["PATH"] = f"{Path('.bin').absolute()}:{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = os.pathsep.join(folder for folder in sys.path if "-packages" in folder)
    sys.path.append(str(Path.cwd()))
    word, uses = re.compile(rf"\b{re.escape(name.removesuffix('.py'))}\b"), []

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        started = event in _STARTS and word.search(str(arguments[:2]))
        if started or (event == "exec" and getattr(arguments[0], "co_filename", "").endswith(name)):
            uses.append(event)

    sys.addaudithook(hear)
    return lambda: bool(uses)
