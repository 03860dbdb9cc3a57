"""Give the tests the draft's names, and no others.

The two never share a namespace, so a draft's own `sorted` or `math` cannot change what a test means.
"""

import ast
import builtins
import contextlib
import re
import symtable
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from .layout import callee

DRAFT_MODULE = "solution"


def import_libraries(tree: ast.Module) -> list[str]:
    """Import what the tests use before the draft can get at it, and return the names."""
    modules = [name for name in _imported(tree) if is_installed(name)] + list(_unimported(tree))
    for name in modules:
        with contextlib.suppress(Exception):  # The tests will meet the same error, and report it.
            import_module(name)
    return modules


def bind(tree: ast.Module, draft: ModuleType, namespace: dict[str, Any], task: str) -> bool:
    """Point the tests' imports and undefined names at the draft. Return whether they use it at all."""
    imported = _redirect_imports(tree, draft)
    libraries, free = _unimported(tree), _free_names(tree)
    wanted = wanted_names(tree)
    names = wanted & set(vars(draft))
    shadows = free & set(vars(builtins)) & set(vars(draft))
    # A builtin's name means the draft's function only if the task asks for it, or nothing else is under test.
    if len(shadows) == 1 and not wanted and not imported:
        names |= shadows
    names |= {name for name in shadows if re.search(rf"\b(def|function|named|called) `?{name}\b", task)}

    namespace.update(libraries)
    namespace.update({name: vars(draft)[name] for name in names})
    vars(draft)["__all__"] = sorted(names)
    return imported or bool(wanted or names)


def wanted_names(tree: ast.Module) -> set[str]:
    """The names that the tests use and only the draft could define."""
    return _free_names(tree) - set(vars(builtins)) - set(_unimported(tree))


def imports_draft(tree: ast.Module) -> bool:
    return not all(map(is_installed, _imported(tree)))


def _redirect_imports(tree: ast.Module, draft: ModuleType) -> bool:
    """Make each module that is not installed mean the draft. Return whether the tests import from one."""
    missing = [name for name in _imported(tree) if not is_installed(name)]
    for name in missing:
        parent = ""
        for part in name.split("."):
            if parent:
                vars(draft).setdefault(part, draft)
            parent = f"{parent}.{part}".lstrip(".")
            sys.modules[parent] = draft
    used = any(name for name in missing if not _only_starred(name, tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.level or _only_in_draft(node, draft)):
            node.module, node.level, used = DRAFT_MODULE, 0, True
        if isinstance(node, ast.ImportFrom) and sys.modules.get(node.module or "") is draft:
            for alias in node.names:  # `from src import calculator` names the module itself.
                if (used_names := attributes(tree, alias.asname or alias.name)) <= set(vars(draft)) and used_names:
                    vars(draft).setdefault(alias.name, draft)
    return used


def _only_starred(module: str, tree: ast.Module) -> bool:
    return any(
        isinstance(node, ast.ImportFrom) and node.module == module and node.names[0].name == "*"
        for node in ast.walk(tree)
    )


def _only_in_draft(node: ast.ImportFrom, draft: ModuleType) -> bool:
    """Whether a module only shares its name with a library, as in `from queue import Stack`."""
    library = sys.modules.get(node.module or "")
    return any(alias.name in vars(draft) and not hasattr(library, alias.name) for alias in node.names)


def _imported(tree: ast.Module) -> list[str]:
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=str(module), level=0):
                names.append(module)
            case ast.Call(args=[ast.Constant(value=str(module))]):
                names += [module] if callee(node) in ("importorskip", "import_module", "__import__") else []
    return names


def is_installed(module: str) -> bool:
    top = module.partition(".")[0]
    return top not in (DRAFT_MODULE, "") and (top in sys.modules or find_spec(top) is not None)


def _unimported(tree: ast.Module) -> dict[str, ModuleType]:
    """Libraries that the tests use without importing them, such as `math` in `math.isclose(...)`."""
    found = {}
    for name in _free_names(tree) & {*sys.stdlib_module_names, "pytest", "numpy", "np"}:
        if used := attributes(tree, name):
            with contextlib.suppress(ImportError):
                module = import_module("numpy" if name == "np" else name)
                if all(hasattr(module, attribute) for attribute in used):
                    found[name] = module
    return found


def attributes(tree: ast.Module, name: str) -> set[str]:
    return {
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == name
    }


def _free_names(tree: ast.Module) -> set[str]:
    """Global names that the tests read and do not define."""
    top = symtable.symtable(ast.unparse(tree), "tests", "exec")
    read: set[str] = set()
    tables = [top]
    for table in tables:
        tables += table.get_children()
        read |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and (s.is_global() or table is top)}
    defined = {s.get_name() for s in top.get_symbols() if s.is_imported() or s.is_assigned()}
    for node in tree.body:  # `f = cache(f)` needs the draft's `f` first.
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
            defined -= set(map(ast.unparse, node.targets)) & set(map(ast.unparse, node.value.args))
    return {name for name in read - defined if not name.startswith("__")}
