import pytest

from redraft.checks.sandbox import Sandbox
from redraft.graphs.code.behaviour import difference, draft_runner
from redraft.graphs.code.variations import read_case, varied

STACK = """class Stack:
    def __init__(self): self.{0} = []
    def push(self, x): self.{0}.append(x)
    def top(self): return {1}"""


def differ(draft, opinion, tests=None, task="Write f."):
    return difference(draft, opinion, Sandbox(), task=task, tests=tests)


@pytest.mark.parametrize(
    ("draft", "opinion", "tests", "shown"),
    [
        (
            "def f(x): return x + 2",
            "def f(n): return n * 2",
            "for n in [2]: assert f(n) == 4",
            "`f(1)`, the draft gives 3 and the other gives 2",
        ),
        (
            "def f(xs): return xs[1]",
            "def f(xs): return xs[1] if xs[1:] else 0",
            "assert f([1, 2]) == 2",
            "the draft raised IndexError",
        ),
        ("def f(xs): xs.reverse()", "def f(xs): xs.sort()", "a = [2, 1]\nf(a)\nassert a == [1, 2]", "They differ on"),
        ("def f(xs: list[int]): return xs[0]", "def f(xs): return min(xs)", None, "They differ on"),
        (
            STACK.format("a", "max(self.a)"),
            STACK.format("b", "self.b[-1]"),
            "s = Stack()\ns.push(1)\ns.push(2)\nassert s.top() == 2",
            "`x = Stack(); x.push(3); x.push(2); x.top()`",
        ),
    ],
    ids=["value", "crash", "effect", "hints", "class"],
)
def test_a_difference_shows_the_input_and_both_results(draft, opinion, tests, shown):
    assert shown in differ(draft, opinion, tests)


@pytest.mark.parametrize(
    ("draft", "opinion", "tests"),
    [
        ("def f(x): return x / 10", "def f(x): return x * 0.1", "assert f(10) == 1 and f(3)"),
        ("def f(xs): return iter(xs)", "def f(xs): return sorted(xs)", "assert set(f([2, 1])) == {1, 2}"),
        ("def f(x):\n    if x < 5: raise ValueError\n    return x", "def f(x): return x", "assert f(5) == 5"),
    ],
    ids=["rounding", "order", "refusal"],
)
def test_what_two_right_solutions_may_differ_in_is_no_difference(draft, opinion, tests):
    assert differ(draft, opinion, tests) is None


@pytest.mark.parametrize("draft", ["def f(x): return x", "import random\ndef f(x: int): return random.random()"])
def test_with_nothing_to_compare_there_is_no_agreement(draft):
    with pytest.raises(LookupError):
        differ(draft, draft)


def test_variations_keep_what_holds_in_every_test():
    cases = varied([read_case(["f([1, 4, 6, 9], [5, 3, 8, 2], 4, key=7)"])], 500)
    assert len(cases) > 20
    for [call] in cases:
        ordered, other, length, key = call.values
        assert (sorted(ordered), len(ordered), len(other), key > 0) == (ordered, length, length, True)


def test_the_critic_s_tool_shows_values_output_and_errors():
    tool = draft_runner("def inverse(x):\n    return 1 / x", Sandbox())
    assert tool.invoke({"code": "n = 4\ninverse(n)\ninverse(0)\nprint('done')"}).split("\n") == [
        ">>> inverse(n)",
        "0.25",
        ">>> inverse(0)",
        "raised ZeroDivisionError: division by zero (line 2)",
        ">>> print('done')",
        "done",
    ]
