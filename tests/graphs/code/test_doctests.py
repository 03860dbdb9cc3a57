import pytest

from redraft.graphs.code.doctests import find_examples


@pytest.mark.parametrize(
    "task",
    [
        ">>> f(1)\n2",
        "Write f.\r\n\r\n>>> f(1)\r\n2\r\n\r\nThanks",
        "```pycon\n>>> f(1)\n2\n```\nMore.",
        'def f(x):\n    """Add one.\n    >>> f(1)\n    2\n    """\n    pass',
        'def f(x):\n    """>>> f(1)\n    2"""\n    pass',
        "Example: >>> f(1)\n2\nIt must be fast.",
        "  >>>f(1)\n2\n>>> f(2) => 3\n>>> f(9)  # doctest: +SKIP\n0",
    ],
)
def test_examples_are_found_however_the_task_is_laid_out(task):
    assert find_examples(task) == [("f(1)", "2")]


def test_continuation_lines_and_bare_comparisons_are_understood():
    task = ">>> for x in (1, 2):\n...     print(x)\n1\n2\n>>> f(1) == 2"
    assert find_examples(task) == [("for x in (1, 2):\n    print(x)", "1\n2"), ("f(1) == 2", "True")]


@pytest.mark.parametrize("task", ["Implement a >>> b as in Java.", ">>> f(1)", ">>> quoted mail here\nHello"])
def test_a_task_that_shows_no_result_has_no_examples(task):
    assert find_examples(task) == []
