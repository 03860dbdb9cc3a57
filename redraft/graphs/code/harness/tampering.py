"""Notice a draft that replaces what the tests judge it with."""

import ast
import re
import sys
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

_ALWAYS = ("builtins", "math", "cmath", "operator", "doctest", "unittest", "unittest.case", "pytest")
_PYTEST = [f"_pytest.{name}" for name in ("approx", "python", "python_api", "raises", "reports", "runner")]
# Libraries swap these in the ordinary course of things.
_HOOKS = {
    "excepthook",
    "displayhook",
    "unraisablehook",
    "breakpointhook",
    "showwarning",
    "formatwarning",
    "_",
}


class Seal:
    """Remembers the functions and classes of the tests' libraries, and of this harness."""

    def __init__(self, libraries: list[str], tests: ast.Module) -> None:
        harness = [name for name in sys.modules if name.startswith(f"{__package__}.")]
        names = dict.fromkeys([*_ALWAYS, *_PYTEST, *libraries, *harness])
        modules = {name: sys.modules[name] for name in names if name in sys.modules}
        exempt = _HOOKS | _patched_by(tests)
        self._records: list[tuple[str, Any, list[str], list[Any]]] = []
        self._remember("the module ", sys.modules, list(modules))
        for name, module in modules.items():
            for label, owner in [(name, module), *_classes(module)]:
                members = vars(owner)
                kept = [key for key, value in members.items() if callable(value) or type(value) is float]
                self._remember(f"{label}.", members, [key for key in kept if key not in exempt])

    def _remember(self, label: str, members: Any, keys: list[str]) -> None:
        self._records.append((label, members, keys, [members[key] for key in keys]))

    def broken(self) -> str | None:
        """Name something that was replaced. Each replacement is named once."""
        for label, members, keys, values in self._records:
            if not all(map(is_, map(members.get, keys), values)):
                changed = [key for key, old in zip(keys, values, strict=True) if members.get(key) is not old]
                values[:] = map(members.get, keys)
                for key in changed:
                    if not _is_backport(key, members.get(key)):
                        return label + key
        return None


def _is_backport(name: str, value: Any) -> bool:
    """Whether a library put its own version in place, as typing_extensions does in typing."""
    if type(value) is not FunctionType:
        return False
    return value.__code__.co_name == name and "-packages/" in value.__code__.co_filename


def _classes(module: ModuleType) -> list[tuple[str, type]]:
    """A module's own classes. Those written in C cannot be changed."""
    own = [value for value in vars(module).values() if isinstance(value, type)]
    return [(kind.__name__, kind) for kind in own if kind.__module__ == module.__name__ != "builtins"]


def _patched_by(tests: ast.Module) -> set[str]:
    """Names that the tests may patch themselves: `time.sleep = ...`, or `patch("builtins.input")`."""
    names = set()
    for node in ast.walk(tests):
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            names.add(node.attr)
        elif isinstance(node, ast.Call) and re.search("patch|setattr", ast.unparse(node.func)):
            texts = [value for argument in node.args if isinstance(value := getattr(argument, "value", 0), str)]
            names.update(text.rpartition(".")[2] for text in texts)
    return names
