"""Refuses tests that need a package or a fixture that is not there. No draft could pass them."""

import ast
import re
import sys
from collections import defaultdict

from redraft.checks.sandbox import Sandbox
from redraft.errors import InputError
from redraft.graphs.code.harness import binding, layout
from redraft.graphs.code.running import run_harness
from redraft.graphs.code.syntax import parse


def require_runnable(tests: str, name: str, task: str, sandbox: Sandbox) -> None:
    """`name` is what the error calls the tests."""
    tree = parse(tests)
    imports = _imports(tree)
    foreign = [module for module in imports if module not in (*sys.stdlib_module_names, "pytest", binding.DRAFT_MODULE)]
    routes = len(foreign) + (binding.DRAFT_MODULE in imports or bool(binding.wanted_names(tree)))
    functions = [node for node in ast.walk(tree) if isinstance(node, layout.Function) and node.name.startswith("test")]
    has_arguments = any(argument.arg != "self" for node in functions for argument in node.args.args)
    if routes < 2 and not has_arguments and "usefixtures" not in tests:
        return
    events = run_harness("", sandbox, tests=tests, survey=foreign)
    absent = [module for event in events if event["event"] == "absent" for module in event["modules"]]
    for module in _packages(absent, imports, binding.wanted_names(tree), task):
        raise InputError(
            f"{name} imports {module}, which is not installed. Install it beside Redraft or, if it is the code to "
            "write, import that from `solution`. To use a project's own environment, give --project."
        )
    imported = {each for names in imports.values() for each in names}
    for fixture in (event["name"] for event in events if event["event"] == "no_fixture"):
        if fixture not in imported:
            raise InputError(
                f"{name} uses the fixture {fixture}, which it does not define. Define it there, since no plugin or "
                "conftest.py is loaded. To use a project's own, give --project."
            )


def _packages(absent: list[str], imports: dict[str, set[str]], free: set[str], task: str) -> list[str]:
    """Any module that is not installed may stand for the draft. These are the ones that nothing ties to it."""
    own = free | imports.get(binding.DRAFT_MODULE, set())
    asked = own | set(re.findall(r"\w+", task))

    def is_draft(module: str) -> bool:
        names = imports[module]
        # A task also names what it wants used, as in "a pandas DataFrame".
        is_library = re.search(rf"\b{module}\b(?!\.py)", task) and module not in names
        return f"{module}.py" in task or bool(names & (own if is_library else asked))

    others = [module for module in absent if not is_draft(module)]
    if own or binding.DRAFT_MODULE in imports or len(others) < len(absent):
        return others
    return others[:-1]  # One must be the draft, and people import their own code last.


def _imports(tree: ast.Module) -> dict[str, set[str]]:
    """The names that are taken from each top-level module, apart from imports that the file allows to fail."""
    guarded = {inner for node in ast.walk(tree) if isinstance(node, ast.Try) for inner in ast.walk(node)}
    found: dict[str, set[str]] = defaultdict(set)
    for node in (node for node in ast.walk(tree) if node not in guarded):
        if isinstance(node, ast.ImportFrom):
            names = {alias.name for alias in node.names}
            is_draft = node.level or not node.module or (names == {"*"} and node.module not in sys.stdlib_module_names)
            found[binding.DRAFT_MODULE if is_draft else str(node.module).partition(".")[0]] |= names
        elif isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name.partition(".")[0]
                found[module] |= binding.attributes(tree, alias.asname or module)
    return dict(found)
