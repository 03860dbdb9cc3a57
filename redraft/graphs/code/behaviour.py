"""Runs a draft on inputs that no test has: for a critic, and beside a second solution."""

import ast
import math
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.tools import BaseTool, tool

from redraft.checks.sandbox import Sandbox
from redraft.graphs.code.doctests import find_examples
from redraft.graphs.code.harness.calls import OPAQUE
from redraft.graphs.code.running import Event, run_harness
from redraft.graphs.code.stubs import definitions
from redraft.graphs.code.syntax import parse
from redraft.graphs.code.variations import Case, hinted_cases, read_case, text_of, varied

CASES_TRIED = 150
DIFFERENCES_SHOWN = 3

_IGNORES_ORDER = re.compile(r"\b(?:set|sorted|Counter|assertCountEqual)\(|\b(?:any order|order does ?n.t matter)\b")


def draft_runner(draft: str, sandbox: Sandbox) -> BaseTool:
    @tool
    def run_draft(code: str) -> str:
        """Run Python in a sandbox, with the draft's functions and classes already defined.

        The value of each expression is shown, so give several calls at once, one a line, such as `double(-2)`.
        """
        parse(code)
        events = run_harness(draft, sandbox, evaluate=code)
        said = [event["text"] for event in events if event["event"] == "said"]
        said += [f"It stopped: {event['message']}" for event in events if event["event"] == "aborted"]
        return "\n".join(said) or "It ran, and gave no value."

    return run_draft


def difference(draft: str, opinion: str, sandbox: Sandbox, *, task: str, tests: str | None) -> str | None:
    """Inputs on which the two differ, or `None`. It raises `LookupError` if there is none on which both run."""
    known = _tested_cases(draft, sandbox, task, tests)
    hinted = [] if known else _hinted_cases(draft, task)
    new = [*hinted, *varied(known or hinted, CASES_TRIED)]
    cases = new or [case for case in known if not any(call.values for call in case)]
    if not cases:
        raise LookupError("no test calls the draft with plain values, and it has no type hints to make some from.")
    ours, theirs = (_outcomes(code, cases, sandbox) for code in (draft, opinion))
    ordered = not _IGNORES_ORDER.search(f"{task}\n{tests}")
    compared, found = 0, []
    for number in ours.keys() & theirs.keys():
        mine, other = ours[number], theirs[number]
        # An input that one of them refuses, or that the other crashes on, is likely one that the task rules out.
        if other.get("value", OPAQUE) == OPAQUE or mine.get("error") not in (None, "crashed"):
            continue
        compared += 1
        if "error" in mine or not _same(mine["value"], other["value"], ordered=ordered):
            gives = mine["shown"] if "error" in mine else f"gives {mine['shown']}"
            found.append(f"for `{text_of(cases[number])}`, the draft {gives} and the other gives {other['shown']}")
    if not compared:
        raise LookupError("there is no new input on which both solutions give a value.")
    shown = "; ".join(sorted(found, key=lambda text: (len(text), text))[:DIFFERENCES_SHOWN])
    return f"{shown}. They differ on {len(found)} of {compared} new inputs." if found else None


def _tested_cases(draft: str, sandbox: Sandbox, task: str, tests: str | None) -> list[Case]:
    examples = find_examples(task) if tests is None else []
    if tests is None and not examples:
        return []
    events = run_harness(draft, sandbox, task=task, tests=tests or "", examples=examples, watch=True)
    cases = (read_case(steps) for event in events if event["event"] == "calls" for steps in event["cases"])
    return list({text_of(case): case for case in cases if case}.values())


def _hinted_cases(draft: str, task: str) -> list[Case]:
    functions = [
        node
        for name, node in definitions(parse(draft)).items()
        if not isinstance(node, ast.ClassDef) and re.fullmatch(r"(?!_|main$)\w+", name)
    ]
    asked = [function for function in functions if re.search(rf"\b{function.name}\b", task)]
    return [case for function in asked or functions for case in hinted_cases(function)]


def _outcomes(code: str, cases: Sequence[Case], sandbox: Sandbox) -> dict[int, Event]:
    steps = [[*map(str, case)] for case in cases]
    events = run_harness(code, sandbox, cases=steps, seconds=sandbox.timeout / 2)
    return {event["case"]: event for event in events if event["event"] == "outcome"}


def _same(one: Any, other: Any, *, ordered: bool) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        one, other = (side if ordered else sorted(side, key=repr) for side in (one, other))
        return len(one) == len(other) and all(_same(a, b, ordered=ordered) for a, b in zip(one, other, strict=True))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key], ordered=ordered) for key in one)
    if float in (type(one), type(other)) and isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9) or (math.isnan(one) and math.isnan(other))
    return bool(one == other)
