import pytest

from redraft import Sandbox
from redraft.graphs.code.checks import code_checks
from redraft.graphs.code.naming import renamed

COUNTDOWN = "def helper(n):\n    return n\n\ndef count_down(n):\n    return [n, *count_down(n - 1)] if n else []"


def offered(draft, tests):
    *_, check = code_checks(task="Count down.", tests=tests, hidden_tests=None, sandbox=Sandbox())
    return check.run(draft).repair


def test_the_nearest_function_and_its_recursion_take_the_tested_name():
    assert offered(COUNTDOWN, "assert countdown(2) == [2, 1]") == COUNTDOWN.replace("count_down", "countdown")


def test_a_renaming_that_passes_no_more_tests_is_not_offered():
    assert offered(COUNTDOWN, "assert countdown(2) == [1, 2]") is None


@pytest.mark.parametrize(
    "tests",
    ["assert count_down(1) == sorted([1])", "assert up(1) == down(1)", "from math import gcd\nassert gcd(2, 4)"],
)
def test_nothing_is_renamed_unless_exactly_one_name_is_missing(tests):
    assert renamed(COUNTDOWN, tests) is None
