"""Runs the release's example scripts, and reads what a program can see of the interface."""

import inspect
import runpy
import sys
from typing import get_args, get_type_hints

from langchain_core.messages import AIMessage

from redraft.testing import ScriptedModel, verdict
from tests.release.scenarios import DATA

LOOKUP = AIMessage("", tool_calls=[{"name": "stock", "args": {"item": "kettle"}, "id": "1"}])
FACTORIAL = '''def factorial(n):
    """The product of 1 to n."""
    if n < 0:
        raise ValueError("n is negative")
    return 1 if n == 0 else n * factorial(n - 1)
'''
# The model's replies, for each example that returns a report.
REPLIES = {
    "agent_tools": [LOOKUP, "Yes, " * 40, "Yes: four are in stock.", verdict()],
    "chat": ["Well, " * 30, "An apple.", verdict()],
    "dinners": ["1. Soba", "1. Shojin ryori\n2. Soba\n3. Tempura\nDashi is made from fish.", verdict()],
    "extract": ['{"city": "Lisbon"}', '{"city": "Lisbon", "arrival": "2027-03-14", "nights": 3}', verdict()],
    "factcheck": ["It opened in March 1932.", verdict(quotes={1: "bridge opened in March 1932"})],
    "factorial": [FACTORIAL],
    "marketing": ["A cure.", "Drift off. Results may vary.", verdict()],
    "plan": ["1. Shop (cost: $45)", "1. Shop (cost: $25)\n2. Pack (cost: 0)\n3. Eat (cost: 0)", verdict()],
    "reason": ["7 * 3 = 24", "7 * 3 = 21", verdict(), "50 - 21 = 29\nAnswer: $29", verdict()],
    "summary": [
        "[1] Pay $2,000 in 30 days.\n[2] Leaving takes 60 days' notice.",
        verdict(quotes={1: "Pay $2,000 in 30 days", 2: "Leaving takes 60 days"}),
    ],
}


def load_example(name):
    return runpy.run_path(str(DATA / "examples" / f"{name}.py.txt"))


def run_example(name, replies):
    return load_example(name)["main"](ScriptedModel(replies))


def load_served(path):
    """A module's globals, read from its file as the server reads them. No served graph stays imported."""
    before = set(sys.modules)
    try:
        return runpy.run_path(str(DATA.parents[2] / path))
    finally:
        for name in set(sys.modules) - before:
            if name.startswith("redraft.server."):
                del sys.modules[name]


def parameters(function):
    """The names that it takes by position, those that it takes by keyword, and those that it requires."""
    found = {"positional": [], "keywords": [], "required": []}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for options in get_args(parameter.annotation):  # Unpack[SomeTypedDict]
                found["keywords"] += get_type_hints(options)
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            found["positional"] += [name] * (parameter.kind is not parameter.KEYWORD_ONLY)
            found["keywords"] += [name] * (parameter.kind is not parameter.POSITIONAL_ONLY)
            found["required"] += [name] * (parameter.default is parameter.empty)
    return found


def key_paths(value, prefix=""):
    """Every key in a JSON value, as a dotted path. The items of a list share its path."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if isinstance(value, dict):
        return {path for key, item in value.items() for path in {prefix + key, *key_paths(item, f"{prefix}{key}.")}}
    return set()
