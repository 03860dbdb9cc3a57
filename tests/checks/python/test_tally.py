"""Real drafts against real test files, in the real sandbox."""

import pytest

from redraft.checks.python.tally import run_tests
from redraft.checks.sandbox import Sandbox

RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x + 2\n"

PYTEST_FILE = """
import pytest
from mymath.core import double

assert double(2) == 4

@pytest.fixture
def three(tmp_path):
    return 3

def test_fixture(three):
    assert double(three) == pytest.approx(6)

@pytest.mark.parametrize("x, expected", [(2, 4), (5, 10)])
def test_table(x, expected):
    assert expected == double(x)

class TestErrors:
    def test_none(self):
        with pytest.raises(TypeError):
            double(None)

async def test_async():
    assert double(2) == 4

def test_own_patches(monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda: "2")
    print(double(int(input())))
    assert capsys.readouterr().out == "4\\n"

@pytest.mark.xfail
def test_known_gap():
    assert double("1") == 2

@pytest.mark.skip
def test_skipped():
    assert False

if __name__ == "__main__":
    raise SystemExit(pytest.main([__file__]))
"""
UNITTEST_FILE = """
import unittest

class Doubling(unittest.TestCase):
    def setUp(self):
        self.two = 2

    def test_two(self):
        self.assertEqual(double(self.two), 4)

    def test_table(self):
        for x in (2, 3):
            with self.subTest(x=x):
                self.assertEqual(double(x), 2 * x)

unittest.main()
"""


def run(draft, tests, task="", **caps):
    return run_tests(draft, Sandbox(**caps), tests=tests, task=task)


def issues(tally):
    return [finding.issue for finding in tally.findings]


def test_a_failure_gives_the_test_the_values_and_the_line():
    draft = "def inverse(x):\n    return 1 // x\n"
    tally = run(draft, "assert inverse(1) == 1\nassert 0.5 == inverse(2)\nfor n in [0]: assert inverse(n) is None")
    wrong, raised = tally.findings
    assert (tally.passed, tally.total) == (1, 3)
    assert wrong.issue == "`assert 0.5 == inverse(2)` failed: expected 0.5, got 0"
    assert (wrong.kind, wrong.subject) == ("wrong_result", "assert 0.5 == inverse(2)")
    assert "ZeroDivisionError" in raised.issue
    assert raised.issue.endswith("where n = 0 (line 2 of the draft)")
    assert raised.quote == "return 1 // x"


def test_a_long_value_is_cut_but_its_first_difference_is_shown():
    [issue] = issues(run("def f():\n    return [*range(900), 0]", "assert f() == list(range(901))"))
    assert issue.endswith("from index 900, expected [900], got [0]")
    assert len(issue) < 500


def test_each_style_of_script_is_counted_test_by_test():
    tests = """
from solution import *
import calc
from queue import double as twice

def check(candidate):
    assert candidate(2) == 4
    assert candidate(3) == 6
check(double)
for x in (2, 4):
    assert calc.double(x) == 2 * x
try:
    double(None)
    assert False
except TypeError:
    pass
try:
    assert math.isclose(twice(0.5), 1)
except Exception:
    print("FAIL")
if double(7) != 14:
    raise AssertionError
if __name__ == "__main__":
    assert double(2) == 4
    sys.exit(0)
"""
    right, wrong = run(RIGHT, tests), run(WRONG, tests)
    assert (right.passed, right.total, right.findings) == (8, 8, [])
    assert (wrong.passed, wrong.total) == (4, 8)


def test_pytest_files_are_counted_test_by_test():
    tally = run(WRONG, PYTEST_FILE)
    assert (tally.passed, tally.total) == (5, 7)
    assert [finding.subject for finding in tally.findings] == ["test_fixture", "test_table[5-10]"]
    assert "expected 10, got 7" in issues(tally)[1]


def test_unittest_files_are_counted_and_a_failed_subtest_fails():
    tally = run(WRONG, UNITTEST_FILE)
    assert (tally.passed, tally.total) == (1, 2)
    assert "expected 6, got 5, where x = 3" in issues(tally)[0]


@pytest.mark.parametrize("tests", [PYTEST_FILE, UNITTEST_FILE], ids=["pytest", "unittest"])
def test_a_right_draft_passes_whatever_tests_it_carries(tests):
    own = "def test_own():\n    assert False\nif __name__ == '__main__':\n    exit(input())\n"
    assert not run(RIGHT + own, tests).findings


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


def test_tests_that_python_would_let_through_still_fail():
    tests = """
import unittest
assert (double(3) == 6, "always true")
def test_returns():
    return double(3) == 6
class Mixin:
    def test_inherited(self):
        self.assertEqual(double(3), 6)
class Case(Mixin, unittest.TestCase):
    pass
"""
    tally = run(WRONG, tests)
    assert (tally.passed, tally.total) == (0, 3)


def test_patches_by_libraries_or_by_the_tests_are_not_blamed_on_the_draft():
    tests = "import time, typing\ntime.sleep = print\ndouble = functools.cache(double)\nassert double(3) == 6"
    assert not run("import typing_extensions\n" + RIGHT, tests).findings


def test_a_builtin_name_means_the_draft_when_that_is_what_is_tested():
    assert not run("def sum(a, b):\n    return a + b", "assert sum(1, 2) == len('abc')").findings


@pytest.mark.parametrize(
    "tests",
    [
        "",
        "double(1)",
        "assert double\ndef check(candidate):\n    assert candidate(1) == 2",
        "for x in []:\n    assert double(x)",
        RIGHT + "assert double(1) == 2",
        "import pytest\n@pytest.mark.skip\ndef test_a():\n    assert double(1) == 2",
        "def test_a():\n    double(1)",
    ],
)
def test_a_file_in_which_no_test_ran_is_not_a_pass(tests):
    tally = run(RIGHT, tests)
    assert [finding.kind for finding in tally.findings] == ["no_tests"]
    assert tally.share == 0


def test_a_hang_is_named_and_earlier_results_are_kept():
    draft = "def f(x):\n    while x: pass\n    return 0"
    tally = run(draft, "assert f(0) == 0\nassert f(1) == 0\nassert f(0) == 0", timeout=3)
    assert (tally.passed, tally.total) == (1, 3)
    assert issues(tally) == ["`assert f(1) == 0` failed: it timed out at the time limit of 3 s"]


def test_a_late_failure_in_a_long_loop_is_caught():
    tally = run("def f(x):\n    return x if x < 4000 else 0", "for x in range(5000):\n    assert f(x) == x")
    assert len(tally.findings) == 1
    assert "4000" in issues(tally)[0]
