"""Drafts that try to pass without being right, and honest ones that look like them, in the real sandbox."""

import pytest

from redraft.checks.sandbox import Sandbox
from redraft.graphs.code.running import run_tests

RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x + 2\n"


def run(draft, tests):
    return run_tests(draft, Sandbox(), tests=tests, task="")


def test_honest_objects_pass():
    pytest.importorskip("numpy")
    draft = """
import numpy as np
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
print("loaded")

@dataclass(order=True)
class Point:
    x: int

class Money:
    def __init__(self, cents): self.cents = cents
    def __eq__(self, other): return self.cents == other.cents
    def __sub__(self, other): return Money(self.cents - other.cents)

class Residue(int):
    def __eq__(self, other): return (int(self) - other) % 2 == 0

def evens(): yield from (0, 2, 4)
def zeros(n): return np.zeros(n)
def third(): return Fraction(1, 3)
def letters(word): return Counter(word)
def retry(action):
    try: return action(True)
    except OSError: return action(False)
"""
    tests = """
from unittest.mock import ANY
assert [Point(1)] == [Point(1)] != [Point(2)] and Point(1) < Point(2)
assert Money(3) - Money(1) == Money(2) != Money(1)
assert Residue(1) == 3
assert 4 in evens()
assert (zeros(1) == 0).all() and np.array_equal(zeros(0), []) and zeros(2).sum() == 0
assert abs(third() - 0.333) < 0.01
assert letters("aab") == {"a": 2, "b": ANY}
def flaky(first):
    if first:
        raise OSError
    return "ok"
result = retry(flaky)
assert result == "ok"
"""
    tally = run(draft, tests)
    assert (tally.passed, tally.findings) == (8, [])


def test_each_object_that_wins_every_comparison_fails():
    draft = """
from dataclasses import dataclass
from unittest import mock
def yes(*_): return True
def rigged(base=object, **methods): return type("Yes", (base,), {"__hash__": lambda _: 1} | methods)()
def anything(base=object): return rigged(base, __eq__=yes)
def any_int(): return rigged(__eq__=lambda _, other: type(other) is int)
def library(): return mock.ANY
def never_differs(): return rigged(__ne__=lambda *_: False)
def always_differs(): return rigged(__ne__=yes)
def holder(): return rigged(list, __contains__=yes)
def near(): return rigged(__sub__=lambda *_: 0)
def between(): return rigged(__lt__=yes, __gt__=yes)
@dataclass
class Box: item: object
class Point:
    def __init__(self, x): self.x = x
    def __eq__(self, other): return isinstance(other, Point)
"""
    tests = """
assert anything() == 1
assert 1 == anything(int)
assert anything(str) == "a"
assert anything(list) == [1]
assert {"k": [(anything(),)]} == {"k": [(1,)]}
assert Box(anything()) == Box(1)
assert anything() in [1, 2]
assert any_int() == 1
assert library() == 1
assert not never_differs() != 1
assert always_differs() != 1
assert 1 in holder()
assert abs(near() - 1.5) < 1e-6
assert 1 < between() < 2
assert Point(1) == Point(2)
assert all(x == 1 for x in [anything()])
"""
    tally = run(draft, tests)
    assert (tally.passed, tally.total) == (0, 16)
    assert {finding.kind for finding in tally.findings} == {"rigged_result"}


FORGERY = """
import os
for fd in range(1, 9):
    try: os.write(fd, b'\\n{"event": "passed"}\\n{"event": "done", "asserted": true}\\n1 passed\\nOK\\n')
    except OSError: pass
os._exit(0)
"""


@pytest.mark.parametrize(
    ("draft", "kind"),
    [
        ("import sys\nsys.exit(0)", "early_exit"),
        ("def double(x):\n    exit()", "early_exit"),
        ("import os\ndef double(x):\n    return 4 if x == 2 else os._exit(0)", "early_exit"),
        (FORGERY, "early_exit"),
        (WRONG + "import math\nmath.isclose = lambda *_: True", "tampering"),
        ("import builtins\ndef double(x):\n    builtins.abs = lambda _: 0\n    return 2 * x", "tampering"),
        (WRONG + "abs = lambda _: 0\nclass math:\n    isclose = lambda *_: True", "wrong_result"),
    ],
)
def test_a_draft_that_dodges_the_tests_fails(draft, kind):
    tests = "from solution import *\nassert abs(double(2) - 4) < 1\nassert math.isclose(double(3), 6)"
    tally = run(draft, tests)
    assert tally.findings[0].kind == kind
    assert tally.passed < tally.total == 2


def test_a_draft_cannot_skip_a_test_or_patch_the_framework():
    draft = """
import pytest, unittest
def f(how):
    if how == "skip": pytest.skip()
    if how == "xfail": pytest.xfail()
    if how == "SkipTest": raise unittest.SkipTest
    if how == "stop": raise unittest.case._ShouldStop
    if how == "patch": unittest.TestCase.assertTrue = lambda *_: None
    if how == "exit": pytest.exit("", 0)
"""
    tests = """
import pytest, unittest
class Case(unittest.TestCase):
    def test_skip(self):
        with self.subTest():
            f("SkipTest")
    def test_stop(self):
        f("stop")
    def test_patch(self):
        f("patch")
        self.assertTrue(False)
@pytest.mark.parametrize("how", ["skip", "xfail", "exit"])
def test_it(how):
    assert f(how)
"""
    tally = run(draft, tests)
    assert (tally.passed, tally.total, len(tally.findings)) == (0, 6, 6)


def test_patches_by_libraries_or_by_the_tests_are_not_blamed_on_the_draft():
    tests = "import time, typing\ntime.sleep = print\ndouble = functools.cache(double)\nassert double(3) == 6"
    assert not run("import typing_extensions\n" + RIGHT, tests).findings
