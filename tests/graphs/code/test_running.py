"""Real drafts against real test files, in the real sandbox."""

import pytest

from redraft.checks.sandbox import Sandbox
from redraft.graphs.code.running import run_tests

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


@pytest.mark.parametrize(
    "call",
    [
        "subprocess.check_output([sys.executable, 'solution.py'], input='3', text=True)",
        "subprocess.check_output('echo 3 | python twice.py', shell=True, text=True)",
        "(sys.__setattr__('stdin', io.StringIO('3')), runpy.run_path('solution.py'))[1]['result']",
        "(sys.__setattr__('stdin', io.StringIO('3')), runpy.run_module('solution'))[1]['result']",
    ],
)
def test_tests_that_run_the_draft_as_a_program_count(call):
    tests = f"import io, runpy, subprocess, sys\nassert int({call}) == 6"
    right, wrong = (run(f"result = int(input()) {sign} 2\nprint(result)", tests) for sign in "*+")
    assert (right.passed, right.findings, issues(wrong)[0].endswith("expected 6, got 5")) == (1, [], True)


def test_tests_that_only_mention_the_program_do_not_count():
    tests = "'Tests solution.py.'\nimport subprocess\nassert subprocess.call(['true']) == 0"
    assert [finding.kind for finding in run(RIGHT, tests).findings] == ["no_tests"]
